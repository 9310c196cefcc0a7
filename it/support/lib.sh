# shellcheck shell=bash
# Shared by the steps, which run from the root of the checkout after `mvn verify`.
set -euo pipefail
# shellcheck source=tools/tools.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../tools/tools.sh"

FULL=${FULL:-false}

# expect WHAT COMMAND...: fails the step, saying what was expected, unless the command succeeds.
expect() {
  "${@:2}" || { echo "FAILED: expected $1" >&2 && exit 1; }
}
