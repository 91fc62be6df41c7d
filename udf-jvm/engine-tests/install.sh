# shellcheck shell=bash
# Sourced by `udf-jvm/test` and `benches/spark/run`: installs what they need into one cache folder.

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
engine_tests=$repository/udf-jvm/engine-tests
export UDFKIT_CACHE=${UDFKIT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/udfkit}
mkdir -p "$UDFKIT_CACHE"

# `install_once NAME VERSION COMMAND…` runs the command unless it has succeeded for that version.
install_once() {
  local stamp=$UDFKIT_CACHE/$1.installed
  [[ -f $stamp && $(<"$stamp") == "$2" ]] && return
  echo "installing $1 in $UDFKIT_CACHE" >&2
  rm -rf "${UDFKIT_CACHE:?}/$1" "$stamp"
  "${@:3}"
  echo "$2" >"$stamp"
}

make_python() {
  python3 -m venv "$UDFKIT_CACHE/python"
  "$UDFKIT_CACHE/python/bin/pip" install --quiet --disable-pip-version-check --no-compile \
    --requirement "$engine_tests/requirements.txt"
}

# Spark, pytest and cargo-zigbuild, which then come first on the PATH.
install_python() {
  install_once python "$(<"$engine_tests/requirements.txt")" make_python
  PATH=$UDFKIT_CACHE/python/bin:$PATH
}

# `install_with_pip NAME VERSION PACKAGE…` puts packages for the same Python into a folder of their own.
install_with_pip() {
  install_once "$1" "$2" pip install --quiet --disable-pip-version-check --no-compile \
    --target "$UDFKIT_CACHE/$1" "${@:3}"
}

install_older_spark() {
  local -A versions=([spark4.0]=4.0.5 [spark3.5]=3.5.10)
  install_with_pip "$1" "${versions[$1]}" "pyspark==${versions[$1]}"
}

# What PySpark needs to be a client of Spark Connect.
install_connect_client() {
  local needed=(pandas pyarrow grpcio grpcio-status googleapis-common-protos zstandard)
  install_with_pip connect "${needed[*]}" "${needed[@]}"
}

install_from_conda_forge() {
  install_once "$1" "$2" micromamba create --quiet --yes --no-deps --channel conda-forge \
    --prefix "$UDFKIT_CACHE/$1" "$2"
}

install_hive() {
  install_from_conda_forge jdk-8 openjdk=8
  install_once "$1.classpath" "$(<"$engine_tests/hive/pom.xml")" \
    mvn --batch-mode --quiet --file "$engine_tests/hive/pom.xml" --activate-profiles "$1" \
    dependency:build-classpath -DincludeTypes=jar -Dmdep.outputFile="$UDFKIT_CACHE/$1.classpath"
}

install_hetu() {
  install_from_conda_forge jdk-8 openjdk=8
  install_once hetu.classpath "$(<"$engine_tests/hetu/pom.xml")" \
    mvn --batch-mode --quiet --file "$engine_tests/hetu/pom.xml" \
    dependency:build-classpath -DincludeTypes=jar -Dmdep.outputFile="$UDFKIT_CACHE/hetu.classpath"
}

# `package FOLDER OPTION…` runs this checkout's `udfkit package` there, and prints the JAR's path.
package() {
  (cd "$1" && cargo run --quiet --manifest-path "$repository/udf-cli/Cargo.toml" -- package "${@:2}")
}
