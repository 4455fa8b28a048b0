//! `tailor generate`: the files that a package installs beside the command.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::output::{Output, reason};
use crate::schema;
use crate::status::{Error, Result, Status};

const EXAMPLES: &str = "\
Examples:
  tailor generate man /usr/local/share/man/man1
  tailor generate completions bash > /etc/bash_completion.d/tailor
  tailor generate schema > tailor.schema.json";

/// Write man pages, shell completions or the policy's JSON Schema
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    /// Write tailor.1 and a page per subcommand into a folder
    Man {
        /// The folder, which is created if need be
        #[arg(value_hint = clap::ValueHint::DirPath)]
        folder: PathBuf,
    },
    /// Print the completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the policy's JSON Schema, for editors
    Schema,
}

pub fn run(args: &Args, mut cli: clap::Command, out: &mut Output) -> Result<Status> {
    match &args.what {
        What::Man { folder } => write_man_pages(cli, folder).map_err(|error| {
            Error::new(format!("cannot write to {}: {}", folder.display(), reason(&error)))
        })?,
        What::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut cli, "tailor", &mut script);
            out.bytes(&script);
        }
        What::Schema => writeln!(out, "{:#}", schema::policy()),
    }
    Ok(Status::Fine)
}

fn write_man_pages(cli: clap::Command, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut cli = cli.disable_help_subcommand(true);
    cli.build();
    write_man_page_tree(&cli, folder)
}

fn write_man_page_tree(command: &clap::Command, folder: &Path) -> io::Result<()> {
    let man = clap_mangen::Man::new(command.clone().after_help(None::<&str>))
        .source(concat!("slurm-tailor ", env!("CARGO_PKG_VERSION")));
    let mut page = Vec::new();
    man.render(&mut page)?;
    if let Some(help) = command.get_after_help() {
        page.extend(verbatim_sections(&help.to_string()).bytes());
    }
    fs::write(folder.join(man.get_filename()), page)?;
    command.get_subcommands().try_for_each(|command| write_man_page_tree(command, folder))
}

/// Turns each `Heading:` of `help` into a section whose lines keep their layout.
fn verbatim_sections(help: &str) -> String {
    let mut roff = String::new();
    for line in help.lines() {
        roff += &match line.strip_suffix(':').filter(|_| !line.starts_with(' ')) {
            Some(heading) => format!(".SH \"{}\"\n.nf\n", heading.to_uppercase()),
            None => {
                let text = line.strip_prefix("  ").unwrap_or(line).replace('\\', r"\e");
                format!("\\&{}\n", text.replace('-', r"\-").replace('\'', r"\(aq"))
            }
        };
    }
    roff
}
