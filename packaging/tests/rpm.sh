#!/usr/bin/env bash
# Installs, upgrades and removes the rpm. The system is Debian, so a stand-in package tells rpm of
# Slurm and of the C library, and the cluster is told to look in the rpm's plugin folder.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

first=$(echo /opt/dist/*-1.slurm*.rpm) second=$(echo /opt/dist/*-2.slurm*.rpm)
plugins=$(rpm --eval '%{_libdir}/slurm')

install_stand_in_slurm() {
    {
        printf '%s\n' "Name: slurm" "Version: $1" "Release: 1" "Summary: stand-in" "License: none"
        rpm --query --requires --package "$first" | sed -nE 's,^(lib|ld|rtld|/bin/sh).*,Provides: &,p'
        printf '%s\n' %description stand-in %files
    } >/tmp/slurm.spec
    rpmbuild -bb --define "_topdir /tmp/$1" /tmp/slurm.spec
    rpm --upgrade "/tmp/$1"/RPMS/*/*.rpm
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
