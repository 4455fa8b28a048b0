//! Builds the policies of `config/` into the command, so that `--policy NAME` needs no file.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let config = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("../../config");
    println!("cargo::rerun-if-changed={}", config.display());

    let mut names = Vec::new();
    for entry in fs::read_dir(&config)? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        let name = file.strip_suffix(".toml").filter(|name| !name.contains('.'));
        names.extend(name.map(str::to_owned));
    }
    names.sort();

    let mut table = String::new();
    for name in names {
        let path = config.join(format!("{name}.toml"));
        writeln!(table, "({name:?}, include_str!({path:?})),")?;
    }
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("shipped.rs"), format!("&[{table}]"))?;
    Ok(())
}
