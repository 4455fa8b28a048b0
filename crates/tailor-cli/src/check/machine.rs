//! What this machine knows of its users.

use std::process::Command;

/// The names of all the groups of `user`, if this machine knows that user.
pub fn groups_of(user: &str) -> Option<Vec<String>> {
    id(&["--groups", "--", user])
}

/// Names from `id`, which asks LDAP and the like as the controller does.
fn id(arguments: &[&str]) -> Option<Vec<String>> {
    // It fails over a group that has no name, but still prints the others.
    let output = Command::new("id").args(["--name", "--zero"]).args(arguments).output().ok()?;
    let names = String::from_utf8_lossy(&output.stdout);
    Some(names.split_terminator('\0').map(str::to_owned).collect()).filter(|_| !names.is_empty())
}
