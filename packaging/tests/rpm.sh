#!/usr/bin/env bash
# Installs, upgrades and removes the rpm. The system is Debian, so a stand-in package tells rpm of
# Slurm and of the C library, and the cluster is told to look in the rpm's plugin folder.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

first=$(echo /opt/dist/*-1.slurm*.rpm) second=$(echo /opt/dist/*-2.slurm*.rpm)
plugins=$(rpm --eval '%{_libdir}/slurm')

# install_stand_in NAME VERSION PROVIDES [FILE]: tells rpm of a package, and writes no file.
install_stand_in() {
    printf '%s\n' "Name: $1" "Version: $2" "Release: 1" "Summary: stand-in" "License: none" "Provides: $3" \
        %description stand-in %files "${4:+%ghost %attr(644,root,root) $4}" >/tmp/stand-in.spec
    rpmbuild -bb --define "_topdir /tmp/$1-$2" /tmp/stand-in.spec
    rpm --upgrade --justdb "/tmp/$1-$2"/RPMS/*/*.rpm
}

install_stand_in_slurm() {
    install_stand_in slurm "$1" "$(rpm --query --requires --package "$first" | grep -E '^(lib|ld|rtld|/bin/sh)' | xargs)"
}

step "it needs a Slurm of its series"
quietly install_stand_in_slurm 24.05.8
refuses ">= 24.11 is needed" rpm --install "$first"
quietly install_stand_in_slurm 24.11.0

step "installing enables nothing, and leaves the site's policy alone"
sed -i "s|^PluginDir=|&$plugins:|" /etc/slurm/slurm.conf
write_policy
site=$(site_files)
quietly rpm --install "$first"
has_everything /usr "$plugins"
same "$(site_files)" "$site"

step "once enabled, it corrects a job"
sed -i '1a decision-log = "/var/log/slurm/tailor.jsonl"' /etc/slurm/tailor.toml
enable_plugin "$plugins"
job_is_corrected

# The plugin writes in the background.
decision_is_logged() {
    quietly timeout 120 sh -c 'until grep -qs changed /var/log/slurm/tailor.jsonl; do sleep 0.1; done'
}

step "the decision log goes on after logrotate has moved it"
decision_is_logged
quietly logrotate --force /etc/logrotate.d/slurm-tailor
says changed cat /var/log/slurm/tailor.jsonl.1
job_is_corrected
decision_is_logged

step "an upgrade keeps the site's files"
site=$(site_files)
quietly rpm --upgrade "$second"
[[ $output != *Warning* ]]
same "$(site_files)" "$site"
restart_slurmctld
job_is_corrected

step "Slurm can move to a patch release under it, but not to another series"
quietly install_stand_in_slurm 24.11.12
refuses "< 24.12 is needed" install_stand_in_slurm 25.05.0

step "removing it warns while it is enabled, and leaves only the site's files"
says "still lists tailor" rpm --erase slurm-tailor
same "$(our_files)" ""
same "$(site_files)" "$site"

step "the archive's spec takes OpenHPC's Slurm, and rustup's Rust where the system's is too old"
quietly install_stand_in slurm-devel-ohpc 23.11.10 "cargo = 1.84.1, clang-devel, gcc, make" /usr/include/slurm/slurm.h
tar --extract --to-stdout --file=/opt/source.tar.gz --wildcards '*/slurm-tailor.spec' >/tmp/slurm-tailor.spec
says "slurm-ohpc$(rpm --eval '%{?_isa}') >= 23.11" rpmspec --query --requires /tmp/slurm-tailor.spec
unpack=(rpmbuild -bp --define "_topdir /tmp/unpacked" --define "_sourcedir /tmp" /tmp/slurm-tailor.spec)
ln -s /opt/source.tar.gz "/tmp/$(rpm --query --queryformat '%{NAME}-%{VERSION}' --package "$first").tar.gz"
refuses "cargo >= 1.85 is needed" "${unpack[@]}"
quietly "${unpack[@]}" --with rustup
