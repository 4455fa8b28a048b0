#!/usr/bin/env bash
# Packs the release build as dist/slurm-tailor_VERSION-RELEASE+slurmSERIES_ARCH.deb.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../common.sh"

need dpkg-gencontrol dpkg-dev
series=$(built_series)
# With the series in it, the package for the next Slurm is an upgrade.
version=$VERSION-$PACKAGE_RELEASE+slurm$series
deb=dist/slurm-tailor_${version}_$(dpkg --print-architecture).deb
lib=/usr/lib/$(dpkg-architecture --query DEB_HOST_MULTIARCH)
SOURCE_DATE_EPOCH=$(source_date)
export SOURCE_DATE_EPOCH

make_scratch
recipe=$SCRATCH/debian
tree=$recipe/slurm-tailor
doc=$tree/usr/share/doc/slurm-tailor

write_recipe() {
    local control
    control=$(<packaging/deb/control)
    mkdir "$recipe"
    echo "${control/@PACKAGER@/"$PACKAGER"}" >"$recipe/control"
    cat >"$recipe/changelog" <<END
slurm-tailor ($version) unstable; urgency=medium

  * Build for Slurm $series.

 -- $PACKAGER  $(date --rfc-email --utc --date="@$SOURCE_DATE_EPOCH")
END
}

stage_files() {
    DESTDIR=$tree PREFIX=/usr SLURM_PLUGIN_DIR=$lib/slurm-wlm packaging/install.sh >/dev/null
    # SchedMD's packages look here.
    mkdir "$tree$lib/slurm"
    ln -s ../slurm-wlm/job_submit_tailor.so "$tree$lib/slurm/job_submit_tailor.so"
    ln -s ../slurm-wlm/job_submit_tailor.so "$tree$lib/slurm/spank_tailor.so"
    mkdir -p "$tree/etc/logrotate.d"
    mv "$tree/usr/share/slurm-tailor/logrotate.conf" "$tree/etc/logrotate.d/slurm-tailor"
    mv "$tree"/usr/share/zsh/{site-functions,vendor-completions}

    install -m 644 packaging/deb/copyright "$doc"
    install -m 644 "$recipe/changelog" "$doc/changelog.Debian"
    packaging/licences.sh notices >"$doc/third-party-notices"
    gzip --best --no-name "$doc"/{changelog.Debian,third-party-notices} "$tree"/usr/share/man/man1/*
}

write_control_files() (
    install -D packaging/deb/prerm "$tree/DEBIAN/prerm"
    echo /etc/logrotate.d/slurm-tailor >"$tree/DEBIAN/conffiles"
    cd "$tree"
    find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums
    cd "$SCRATCH"
    # It would warn of each symbol that the plugin takes from the program that loads it.
    dpkg-shlibdeps --warnings=0 "${binaries[@]}"
    dpkg-gencontrol -P"$tree" -Vslurm:Series="$series" -Vslurm:End="$(series_end "$series")"
)

binaries=("$tree/usr/bin/tailor" "$tree$lib/slurm-wlm/job_submit_tailor.so")
write_recipe
stage_files
strip --strip-unneeded --remove-section=.comment "${binaries[@]}"
write_control_files
mkdir -p dist
dpkg-deb --root-owner-group -Zxz -z2 --build "$tree" "$deb" >/dev/null
echo "$deb"
