//! Builds the policies of `config/` and their cases into the command, so that `--policy NAME` needs no file.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let config = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("../../config");
    println!("cargo::rerun-if-changed={}", config.display());

    let mut files = Vec::new();
    for entry in fs::read_dir(&config)? {
        files.push(entry?.file_name().to_string_lossy().into_owned());
    }
    files.sort();

    let out = PathBuf::from(env::var("OUT_DIR")?);
    for (suffix, list) in [(".toml", "policies.rs"), (".test.toml", "cases.rs")] {
        let mut table = String::new();
        for file in &files {
            if let Some(name) = file.strip_suffix(suffix).filter(|name| !name.contains('.')) {
                writeln!(table, "({name:?}, include_str!({:?})),", config.join(file))?;
            }
        }
        fs::write(out.join(list), format!("&[{table}]"))?;
    }
    Ok(())
}
