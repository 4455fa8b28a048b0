#!/usr/bin/env bash
# Runs lintian on each deb and rpmlint on each rpm. A warning is a failure.
#
#   packaging/lint.sh PACKAGE...
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

linted=0
for package in "$@"; do
    [[ -f $package ]] || continue
    echo "Linting $package"
    if [[ $package == *.deb ]]; then
        need lintian lintian
        lintian --allow-root --fail-on error,warning "$package"
    else
        need rpmlint rpmlint
        rpmlint --strict --config packaging/rpm/rpmlint.toml "$package" packaging/rpm/slurm-tailor.spec
    fi
    linted=$((linted + 1))
done
((linted > 0)) || die "There is no package to lint: run make deb or make rpm."
