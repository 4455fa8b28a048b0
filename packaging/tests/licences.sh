#!/usr/bin/env bash
# The licence check, on a crate that states each kind of licence in turn.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

crate=$(mktemp -d)
trap 'rm -rf "$crate"' EXIT
touch "$crate/lib.rs"

check() {
    printf '%s\n' '[package]' 'name = "sample"' 'version = "1.0.0"' 'edition = "2021"' \
        "${1:+license = \"$1\"}" '[lib]' 'path = "lib.rs"' '[workspace]' >"$crate/Cargo.toml"
    "${CARGO:-cargo}" generate-lockfile --offline --manifest-path "$crate/Cargo.toml"
    "$(dirname "$0")/../licences.sh" check --manifest-path "$crate/Cargo.toml"
}

step "a licence passes if some choice among its terms is allowed"
for licence in MIT MIT/Apache-2.0 'SSPL-1.0 OR MIT' '(SSPL-1.0 OR MIT) AND Unicode-3.0' \
    'Apache-2.0 WITH LLVM-exception'; do
    says "all 1 crates" check "$licence"
done

step "any other is named"
for licence in GPL-2.0-only MIT-advertising 'MIT AND SSPL-1.0' '(MIT OR ISC) AND SSPL-1.0' \
    'MIT WITH Commons-Clause'; do
    refuses "sample 1.0.0: $licence" check "$licence"
done
refuses "no licence stated" check ""
