# shellcheck shell=bash
# Flink's spilling hash join on a disk that writes 50 MB/s (needs root, and cgroup v1)
options=(--engines flink --workloads "A,lineitem" --scale 4 --warm-ups 2 --rounds 3 "$@")
throttle=/sys/fs/cgroup/blkio/blkio.throttle.write_bps_device
[[ -w $throttle ]] || { echo "slow-disk needs root, and cgroup v1's $throttle" >&2 && exit 1; }
rerun_in_namespace --mount "${options[@]}"

# A loop device of our own, so that no limit touches a disk that others use.
work=$(mktemp -d)
truncate --size 64G "$work/disk"
mkfs.ext4 -q -O ^has_journal -T largefile "$work/disk"
device=$(losetup --find --show "$work/disk")
number=$(<"/sys/block/${device#/dev/}/dev")
cache=/sys/class/bdi/$number
release_disk() {
  echo "$number 0" >$throttle
  echo 0 >"$cache/strict_limit"
  echo 100 >"$cache/max_ratio"
  ! mountpoint --quiet "$work/mounted" || umount "$work/mounted"
  losetup --detach "$device"
  rm -rf "$work"
}
trap release_disk EXIT
mkdir "$work/mounted"
mount -o noinit_itable "$device" "$work/mounted"
echo "$number 50000000" >$throttle
# Without this cap on dirty pages, the files would be deleted before the disk ever saw them.
echo 1 >"$cache/strict_limit"
echo $((16 << 20)) >"$cache/max_bytes"

TMPDIR=$work/mounted run_engines "On a disk that writes 50 MB/s" "${options[@]}"
