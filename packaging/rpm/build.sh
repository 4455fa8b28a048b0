#!/usr/bin/env bash
# Runs rpmbuild on the spec file in the source tree, where it finds the release build already made.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../common.sh"

need rpmbuild "rpm-build (on Debian: rpm)"
series=$(built_series)
grep -qE "^Version: +$VERSION$" packaging/rpm/slurm-tailor.spec ||
    die "The version in packaging/rpm/slurm-tailor.spec is not Cargo.toml's, $VERSION."
SOURCE_DATE_EPOCH=$(source_date)
export SOURCE_DATE_EPOCH

make_scratch
# --nodeps: the build has just succeeded, maybe with a Rust or on a system that rpm knows nothing of.
rpmbuild -bb --build-in-place --with prebuilt --nodeps packaging/rpm/slurm-tailor.spec \
    --define "_topdir $SCRATCH" --define "packager $PACKAGER" \
    ${SLURM_PACKAGE:+--define "slurm_package $SLURM_PACKAGE"} --define "slurm_series $series" \
    --define "package_release $PACKAGE_RELEASE" >"$SCRATCH/log" 2>&1 || die "$(<"$SCRATCH/log")"

rpm=("$SCRATCH"/RPMS/*/*.rpm)
mkdir -p dist
mv "${rpm[0]}" dist/
echo "dist/${rpm[0]##*/}"
