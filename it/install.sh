#!/usr/bin/env bash
# Deploys a copy of the sources to a file repository, checks the artifacts, and installs them as a
# user would, working outside the checkout.
source it/support/lib.sh

need_debian iproute2 unzip
need_pyspark
checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# deploy MAVEN COPY REPOSITORY: the copy has the changes that are not committed yet, so it can be
# compared with the checkout's own build whatever the state of the tree.
deploy() {
  mkdir "$2"
  git -C "$checkout" ls-files -z --cached --others --exclude-standard |
    tar --create --directory "$checkout" --null --files-from - --ignore-failed-read | tar --extract --touch --directory "$2"
  (cd "$2" && "$1" --batch-mode --quiet -Dquick -Dmaven.test.skip -DskipTests -Dmaven.install.skip \
    -DaltDeploymentRepository="files::file://$work/$3" deploy)
}

deploy mvn copy repository
bash copy/it/install/artifacts.sh "$work/copy" "$work/repository"

# The checkout was built at another time, in another place, and with the linters on.
for module in common-codec:codec spark-plugin:spark flink-plugin:flink; do
  jars=(copy/"${module%:*}"/target/spillpack-"${module#*:}"-*.jar)
  expect "exactly one jar, not ${jars[*]}" test ${#jars[@]} = 1
  expect "a reproducible ${jars[0]#copy/} (if the sources have changed, run mvn clean verify first)" \
    cmp "${jars[0]}" "$checkout/${jars[0]#copy/}"
done
if $FULL; then
  TZ=Asia/Tokyo deploy ./mvnw second-copy second-repository
  expect "the wrapper's Maven to reproduce every artifact" \
    diff --recursive --exclude 'maven-metadata.*' repository second-repository
fi

mkdir spark && cd spark
unshare=(unshare --net)
((EUID == 0)) || unshare+=(--map-root-user)
"${unshare[@]}" bash "$work/copy/it/install/spark.sh" "$work/copy" "$work/repository"
