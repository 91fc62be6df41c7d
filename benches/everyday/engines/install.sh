# shellcheck shell=bash
# Sourced by the Spark and Hive suites: builds their JARs, and what the everyday functions race on.

everyday=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
source "$everyday/../../udf-jvm/engine-tests/install.sh"

# `builtins_jar` has Hive's built-ins under the prefix `rs_`. Both JARs are built as `udfkit new` sets a crate up.
builtins_jar=$(package "$everyday/../spark" --profile template)
EVERYDAY_JAR=$(package "$everyday/functions" --profile template)
EVERYDAY_TABLES=${EVERYDAY_JAR%.jar}-tables
[[ -f $EVERYDAY_TABLES/skewed.tsv ]] || "$everyday/run" --export "$EVERYDAY_TABLES"

install_once woothee 1.11.0 mvn --batch-mode --quiet org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy \
  -Dartifact=is.tagomor.woothee:woothee-java:1.11.0 -Dmdep.stripVersion -DoutputDirectory="$UDFKIT_CACHE/woothee" >&2

export EVERYDAY_JAR EVERYDAY_TABLES WOOTHEE_JAR=$UDFKIT_CACHE/woothee/woothee-java.jar
export PYTHONPATH=$engine_tests:$everyday/engines
