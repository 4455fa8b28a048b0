//! How `repeat-in-output` carries a batch job's messages to the node that runs its script.

/// In the job's environment. The node takes it out before the script starts, and the controller
/// takes it out of each new job, so that no job repeats its parent's.
pub const VARIABLE: &str = "SLURM_TAILOR_MESSAGES";

/// No message holds a control character. A newline would confuse scripts that read `env`.
pub const SEPARATOR: char = '\t';

/// What a node reads of one variable, with its final NUL.
pub const MAX_BYTES: u16 = 8192;

/// As many whole messages as a node will read, if any.
pub fn pack<'a>(messages: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let mut packed = String::new();
    for message in messages.into_iter().filter(|message| !message.contains('\0')) {
        if packed.len() + message.len() + 1 < MAX_BYTES.into() {
            packed.push_str(message);
            packed.push(SEPARATOR);
        }
    }
    packed.pop().map(|_| packed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_that_does_not_fit_is_left_out_whole() {
        let long = "x".repeat(MAX_BYTES.into());
        assert_eq!(pack(["a", &long, "b"]).as_deref(), Some("a\tb"));
        assert_eq!(pack([]), None);
    }
}
