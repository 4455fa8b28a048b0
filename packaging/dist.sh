#!/usr/bin/env bash
# Writes dist/slurm-tailor-VERSION.tar.gz: the source, and every crate that it needs.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/common.sh"

source_files() {
    if is_checkout; then
        git ls-files -z
    else
        find . -regex '\./\(\.cargo\|\.git\|dist\|target\|vendor\)' -prune -o -not -type d -print0
    fi
}

make_scratch
name=slurm-tailor-$VERSION
tree=$SCRATCH/$name
mkdir -p "$tree/.cargo" dist

source_files | tar --create --null --files-from=- | tar --extract --directory="$tree"
"$CARGO" vendor --quiet --locked --versioned-dirs --respect-source-config "$tree/vendor" >/dev/null
cat >>"$tree/.cargo/config.toml" <<END
[source.crates-io]
replace-with = "vendored"

[source.vendored]
directory = "vendor"
END

tar --create --directory="$SCRATCH" --sort=name --mtime="@$(source_date)" \
    --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX "$name" | gzip --no-name >"$tree.tar.gz"
mv "$tree.tar.gz" dist/
echo "dist/$name.tar.gz"
