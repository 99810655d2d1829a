#!/bin/sh
# Installs what some tests need besides Python. Without these they skip. For Debian and its relatives.
set -eu
missing=""
for pair in node:nodejs npm:npm rg:ripgrep chromium:chromium gcc:gcc make:make jq:jq strace:strace \
  go:golang-go rspec:ruby-rspec phpunit:phpunit git-lfs:git-lfs gopls:gopls \
  rake:rake mvn:maven /usr/bin/rust-analyzer:rust-web-analyzer /usr/share/maven-repo/org/junit/jupiter:junit5 \
  /usr/share/maven-repo/org/apache/maven/surefire:libsurefire-java \
  /usr/share/maven-repo/org/apache/maven/plugins/maven-compiler-plugin:libmaven-compiler-plugin-java \
  /usr/share/maven-repo/org/apache/maven/plugins/maven-resources-plugin:libmaven-resources-plugin-java; do
  [ -e "${pair%%:*}" ] || command -v "${pair%%:*}" >/dev/null || missing="$missing ${pair#*:}"
done
if [ -n "$missing" ]; then
  [ "$(id -u)" = 0 ] && as_root="" || as_root="sudo"
  $as_root apt-get update -qq
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $missing >/dev/null
fi
cd "$(dirname "$0")/node"
npm install --silent --no-package-lock --no-audit --no-fund
