# `make rpm` builds this in the source tree; `rpmbuild -tb` builds it from the archive of `make dist`.
%global slurm_header %{_includedir}/slurm/slurm.h

# Each of these three can be set with --define. The package that holds the headers tells the first
# two: slurm-devel goes with slurm, and OpenHPC's slurm-devel-ohpc with slurm-ohpc.
%{!?slurm_package: %global slurm_package %(rpm -qf --qf '%%{NAME}' %{slurm_header} 2>/dev/null | sed -n 's/-devel//p' | grep . || echo slurm)}
%{!?slurm_series: %global slurm_series %(rpm -qf --qf '%%{VERSION}' %{slurm_header} 2>/dev/null | grep -oE '^[0-9]+\\.[0-9]+' || echo 0.0)}
%{!?package_release: %global package_release 1}

# `make rpm` has just built it, and rpm's own compiler flags would make cargo start again.
%bcond_with prebuilt
# Where the system's Rust is too old, `--with rustup` takes the cargo on the PATH, which rpm does not know.
%bcond_with rustup

%global slurm_series_end %(echo %{slurm_series} | awk -F. '{ printf "%%d.%%02d", $1, $2 + 1 }')
# The release profile keeps no debugging information.
%global debug_package %{nil}
%global _build_id_links none

Name:           slurm-tailor
Version:        0.1.0
Release:        %{package_release}.slurm%{slurm_series}%{?dist}
Summary:        Check and correct Slurm job requests from one policy file
License:        GPL-3.0-or-later
Group:          System/Daemons
Source0:        %{name}-%{version}.tar.gz

%if %{without rustup}
BuildRequires:  cargo >= 1.85
%endif
BuildRequires:  clang-devel
BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  %{slurm_header}
Requires:       %{slurm_package}%{?_isa} >= %{slurm_series}
Requires:       %{slurm_package}%{?_isa} < %{slurm_series_end}
Suggests:       logrotate

%description
slurm-tailor fits each job request to the hardware when it is submitted, and
tells the user what it changed and why. The site's rules are in one TOML file.

This package holds the job_submit and SPANK plugin for Slurm %{slurm_series}, and the
tailor command. Installing it enables nothing.

%prep
%setup -q

%build
%if %{without prebuilt}
make build
%endif

%install
DESTDIR=%{buildroot} PREFIX=%{_prefix} SLURM_PLUGIN_DIR=%{_libdir}/slurm packaging/install.sh
chmod 755 %{buildroot}%{_libdir}/slurm/job_submit_tailor.so
strip --strip-unneeded %{buildroot}%{_bindir}/tailor %{buildroot}%{_libdir}/slurm/job_submit_tailor.so
# Debian's rpm fails to do this by itself.
gzip --best --no-name %{buildroot}%{_mandir}/man1/*.1
mkdir -p %{buildroot}%{_sysconfdir}/logrotate.d
mv %{buildroot}%{_datadir}/%{name}/logrotate.conf %{buildroot}%{_sysconfdir}/logrotate.d/%{name}
install -D -m 644 LICENSE %{buildroot}%{_datadir}/licenses/%{name}/LICENSE
packaging/licences.sh notices >%{buildroot}%{_datadir}/licenses/%{name}/third-party-notices

%check
# The series that the package requires is the one that the library was built for.
grep -qaF "%{name} %{version} for Slurm %{slurm_series}" %{buildroot}%{_libdir}/slurm/job_submit_tailor.so

%preun
[ "$1" -eq 0 ] || exit 0
if grep -Eiqs '^[^#]*JobSubmitPlugins *=[^#]*\btailor\b' /etc/slurm/slurm.conf; then
    echo "Warning: JobSubmitPlugins in /etc/slurm/slurm.conf still lists tailor." >&2
    echo "slurmctld will not start until you take it out, or install another build of slurm-tailor." >&2
fi
if grep -Eqs '^[^#]*spank_tailor\.so' /etc/slurm/plugstack.conf /etc/slurm/plugstack.conf.d/*; then
    echo "Warning: plugstack.conf still lists spank_tailor.so. Take that line out, or install another build." >&2
fi

%files
%license %{_datadir}/licenses/%{name}
%doc %{_datadir}/doc/%{name}
%config(noreplace) %{_sysconfdir}/logrotate.d/%{name}
%{_bindir}/tailor
%{_libdir}/slurm/job_submit_tailor.so
%{_libdir}/slurm/spank_tailor.so
%{_datadir}/%{name}
%{_datadir}/bash-completion/completions/tailor
%{_datadir}/fish/vendor_completions.d/tailor.fish
%{_datadir}/zsh/site-functions/_tailor
%{_mandir}/man1/tailor*.1*

%changelog
* Fri Dec 25 2026 The slurm-tailor contributors - 0.1.0-1
- First release.
