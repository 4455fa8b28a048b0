//! Whether a batch job can open its log. The controller does not see the user's folders.

use std::path::{Path, PathBuf};

use nix::unistd::{AccessFlags, access};
use tailor_core::{JobFields, Language, Release, ScriptSentence, printable};

/// From this release on, Slurm creates the folders of a log.
const CREATES_FOLDERS: Release = Release::new(23, 2);

/// What stops whoever runs this from writing the job's output or its errors.
pub fn obstacle(fields: &JobFields, release: Release, language: Language) -> Option<String> {
    let output = fields.std_out.as_deref().unwrap_or("slurm-%j.out");
    let logs = [("output", Some(output)), ("error", fields.std_err.as_deref())];
    logs.into_iter().find_map(|(option, file)| {
        let file = Path::new(fields.work_dir.as_deref()?).join(file?);
        // What a pattern such as %j stands for is not known yet.
        let is_plain = |path: &&Path| !path.to_string_lossy().contains(['%', '\\']);
        let folder = PathBuf::from_iter(file.parent()?.ancestors().find(is_plain)?.components());
        let existing = folder.ancestors().find(|path| path.try_exists().unwrap_or(true))?;
        let is_known = file.parent().as_ref().is_some_and(is_plain);
        let may_create =
            existing.is_dir() && access(existing, AccessFlags::W_OK | AccessFlags::X_OK).is_ok();
        let may_open =
            access(&file, AccessFlags::W_OK).is_ok() || (!is_known && existing == folder);
        let shown = |path: &Path| printable(&path.to_string_lossy());
        if !may_create && !may_open {
            let folder = &shown(existing);
            return Some(language.say(ScriptSentence::ClosedOutputFolder { folder, option }));
        }
        let folder = &(existing != folder && release < CREATES_FOLDERS).then(|| shown(&folder))?;
        let word = &shlex::try_quote(folder).ok()?;
        Some(language.say(ScriptSentence::NoOutputFolder { folder, word }))
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_log_needs_a_folder_that_is_there_or_that_slurm_can_make() {
        let home = tempfile::tempdir().unwrap();
        fs::create_dir(home.path().join("logs")).unwrap();
        fs::write(home.path().join("file"), "").unwrap();
        let (old, new) = (Release::new(22, 5), Release::new(24, 11));
        for (error, release, expected) in [
            ("logs/%j.err", old, None),
            ("logs/%u/%j.err", old, None),
            ("/dev/null", old, None),
            ("my logs/%j.err", old, Some("/my logs'")),
            ("missing/%u/%j.err", old, Some("/missing")),
            ("missing/%j.err", new, None),
            ("file/%j.err", new, Some("give --error a file in a folder of yours")),
        ] {
            let work_dir = home.path().to_str().map(str::to_owned);
            let fields =
                JobFields { work_dir, std_err: Some(error.into()), ..JobFields::default() };
            match (obstacle(&fields, release, Language::English), expected) {
                (Some(said), Some(end)) => assert!(said.ends_with(end), "{said}"),
                (said, expected) => assert_eq!(said.as_deref(), expected, "{error}"),
            }
        }
    }
}
