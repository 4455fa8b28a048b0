#!/usr/bin/env bash
# Installs, upgrades and removes the deb on a cluster that has never seen slurm-tailor.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

export DEBIAN_FRONTEND=noninteractive
first=$(echo /opt/dist/*-1+slurm*.deb) second=$(echo /opt/dist/*-2+slurm*.deb)
lib=$(dirname /usr/lib/*/slurm-wlm)

# install_stand_in NAME VERSION: an empty package with the name and version of one of Slurm's.
install_stand_in() {
    mkdir -p /tmp/stand-in/DEBIAN
    printf '%s\n' "Package: $1" "Version: $2" "Architecture: all" "Maintainer: none" \
        "Description: stand-in" >/tmp/stand-in/DEBIAN/control
    dpkg-deb --build /tmp/stand-in /tmp/stand-in.deb
    dpkg --install /tmp/stand-in.deb
}

step "installing enables nothing, and leaves the site's policy alone"
same "$(our_files)" ""
write_policy
site=$(site_files)
quietly apt-get install --yes "$first"
has_everything /usr "$lib/slurm-wlm"
same "$(site_files)" "$site"
restart_slurmctld
job_is_untouched

step "once enabled, it corrects a job"
enable_plugin
job_is_corrected
quietly tailor doctor

step "an upgrade keeps the site's files, and jobs are corrected before and after the restart"
echo "# the site's own" >>/etc/logrotate.d/slurm-tailor
site=$(site_files)
says Unpacking apt-get install --yes "$second"
[[ $output != *Warning* ]]
says -2+slurm dpkg-query --show slurm-tailor
says "the site's own" cat /etc/logrotate.d/slurm-tailor
same "$(site_files)" "$site"
job_is_corrected
restart_slurmctld
job_is_corrected

step "Slurm cannot move to another series under it"
refuses "slurm-tailor conflicts with" install_stand_in slurm-wlm-basic-plugins 25.05.0-1

step "removing it warns while it is enabled, and leaves only the site's files"
says "still lists tailor" apt-get purge --yes slurm-tailor
same "$(our_files)" ""
same "$(site_files)" "$site"
disable_plugin
job_is_untouched

step "with SchedMD's packages: any patch release of the series, and no other"
quietly dpkg --remove slurmctld slurmd slurmdbd slurm-client slurm-wlm-{basic-plugins,mysql-plugin}
refuses slurm-smd apt-get install --yes --no-download "$first" slurm-wlm-basic-plugins-
quietly install_stand_in slurm-smd 24.05.8-1
refuses "breaks slurm-smd" dpkg --install "$first"
same "$(our_files)" ""
quietly install_stand_in slurm-smd 24.11.0-0rc1
quietly dpkg --install "$first"
has_everything /usr "$lib/slurm"
quietly install_stand_in slurm-smd 24.11.12-1
quietly apt-get check
refuses "slurm-tailor conflicts with" install_stand_in slurm-smd 25.05.0-0rc1
