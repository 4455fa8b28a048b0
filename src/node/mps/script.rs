//! Recognizing a step that starts a daemon of its own.
//!
//! Given our pipe folder, its `nvidia-cuda-mps-control -d` would find a daemon there and fail,
//! which ends a script under `set -e`. Such a step is left alone.

use std::ffi::{OsStr, OsString};
use std::fs::OpenOptions;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;

use tailor_core::{Script, Search};

use super::daemon::CONTROL;

const LONGEST_SCRIPT: u64 = 4 << 20;
const MOST_HELPERS: usize = 16;

/// Looks at the command, at the text of `bash -c`, at the file of `wrap.sh` or `bash wrap.sh`, and
/// at the scripts that those name. Call it with the user's rights.
pub fn starts_its_own_daemon(command: &[OsString]) -> bool {
    let line = command.join(OsStr::new(" "));
    let files = command.iter().take(2).filter_map(|word| script(word));
    let texts = command.iter().chain([&line]).map(|text| text.as_bytes().to_vec());
    let texts: Vec<_> = texts.chain(files).collect();
    let helpers = texts.iter().flat_map(|text| helpers(text)).take(MOST_HELPERS);
    texts.iter().any(|text| starts_daemon(text))
        || helpers.filter_map(script).any(|text| starts_daemon(&text))
}

/// The words that look like the path of a script. What srun launches is left to its own step.
fn helpers(text: &[u8]) -> impl Iterator<Item = &OsStr> {
    let commands = text.split(|byte| b"\n;&|".contains(byte));
    let words = commands.flat_map(|command| {
        let words = command.split(|byte| byte.is_ascii_whitespace() || b"\"'()".contains(byte));
        words.take_while(|word| !word.starts_with(b"#") && !word.ends_with(b"srun"))
    });
    words.filter(|word| word.ends_with(b".sh") || word.starts_with(b"./")).map(OsStr::from_bytes)
}

fn script(path: &OsStr) -> Option<Vec<u8>> {
    // Opening a FIFO or a device could wait, or do more than open it.
    std::fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= LONGEST_SCRIPT)?;
    let file = OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).open(path).ok()?;
    let mut bytes = Vec::new();
    file.take(LONGEST_SCRIPT).read_to_end(&mut bytes).ok()?;
    (!bytes.contains(&0)).then_some(bytes)
}

fn starts_daemon(text: &[u8]) -> bool {
    let is_start = |command: &str| {
        // Not only as the first word: it may run under nohup, taskset or numactl.
        let mut words = command.split_whitespace();
        !command.starts_with("echo ")
            && words.any(|word| word.rsplit('/').next() == Some(CONTROL))
            && words.any(|word| matches!(word, "-d" | "-f"))
    };
    Script::read(text).runs(is_start) == Search::Found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sees_a_start_however_it_is_written() {
        for text in [
            "nvidia-cuda-mps-control -d",
            "set -e\r\n/usr/bin/nvidia-cuda-mps-control -d\r\n",
            "[ $# = 0 ] && \"$BIN/nvidia-cuda-mps-control\" -f &",
            "if true; then nvidia-cuda-mps-control \\\n  -d>/dev/null; fi",
            "echo starting; srun -n1 taskset 1 nvidia-cuda-mps-control -d",
        ] {
            assert!(starts_daemon(text.as_bytes()), "{text}");
        }
    }

    #[test]
    fn talking_to_the_daemon_or_about_it_is_no_start() {
        for text in [
            "echo get_server_list | nvidia-cuda-mps-control",
            "echo quit | nvidia-cuda-mps-control; ls -d .",
            "# nvidia-cuda-mps-control -d",
            "srun solver -d # was: nvidia-cuda-mps-control -d",
            "echo 'no need for nvidia-cuda-mps-control -d'",
            "pgrep -f nvidia-cuda-mps-control",
        ] {
            assert!(!starts_daemon(text.as_bytes()), "{text}");
        }
    }

    #[test]
    fn follows_the_scripts_that_run_in_the_same_step() {
        let text = b"source 'env/mps.sh' && ./start -v\n# old.sh\nsrun ./wrap.sh; bash /a/b.sh";
        assert_eq!(helpers(text).collect::<Vec<_>>(), ["env/mps.sh", "./start", "/a/b.sh"]);
    }

    #[test]
    fn reads_nothing_but_plain_files() {
        for path in ["/dev/zero", "/", "/nonexistent"] {
            assert_eq!(script(OsStr::new(path)), None);
        }
    }
}
