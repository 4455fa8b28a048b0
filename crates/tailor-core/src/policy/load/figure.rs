//! Reads an amount that may depend on the job: `"2 * {gpus}"`, or a table of cases.

use super::cases::cases;
use super::node::Node;
use super::quantity::{parse, text};
use crate::base::diagnostic::Problem;
use crate::base::units::{Ratio, number};
use crate::policy::{Comparison, Figure, Piece, Placeholder, Quantity};
use crate::vocabulary::{Amount, Unit, Word};

pub(super) fn figure(node: &Node<'_>, amount: Amount) -> Option<Figure> {
    let single = |node: &Node<'_>| spelt(node, &text(node)?, amount);
    if node.value().is_table() { cases(node, single).map(Figure::First) } else { single(node) }
}

/// The comparison that `node` starts with, and the rest of its text.
pub(super) fn comparison(node: &Node<'_>) -> Option<(Comparison, String)> {
    let text = text(node)?.replace("==", "=");
    let split = |how: Comparison| Some((how, text.strip_prefix(how.key())?));
    let (how, rest) = Comparison::all().find_map(split).unwrap_or((Comparison::Equals, &text));
    Some((how, rest.trim().to_owned()))
}

pub(super) fn spelt(node: &Node<'_>, text: &str, amount: Amount) -> Option<Figure> {
    if !text.contains(['{', '}']) {
        return node.check(parse(text, amount)).map(Figure::Fixed);
    }
    let template = node.parse_template(text)?;
    let shape = || {
        Problem::new("an amount holds one placeholder, and at most one factor")
            .suggest("write such as \"2 * {gpus}\"")
    };
    let [Piece::Literal(before), Piece::Placeholder(placeholder, None), Piece::Literal(after)] =
        &template.0[..]
    else {
        return node.fail(shape());
    };
    let factor = match (before.trim(), after.trim()) {
        ("", "") => None,
        (before, "") if before.ends_with('*') => Some(before.trim_end_matches('*').trim()),
        ("", after) if after.starts_with('*') => Some(after.trim_start_matches('*').trim()),
        _ => return node.fail(shape()),
    };
    Some(Figure::Scaled(node.check(scale(factor, placeholder, amount))?, placeholder.clone()))
}

/// The factor that brings `placeholder` to the unit of `amount`.
fn scale(
    factor: Option<&str>,
    placeholder: &Placeholder,
    amount: Amount,
) -> Result<Ratio, Problem> {
    let (key, wanted) = (placeholder.key(), amount.key());
    let unit = match placeholder {
        Placeholder::Capture(_) => Some(amount.unit()),
        fact => fact.amount().map(Amount::unit),
    };
    let unit = unit.map(|unit| {
        if (unit, amount.unit()) == (Unit::Count, Unit::Signed) { Unit::Signed } else { unit }
    });
    let example = if amount.unit() == Unit::Time { "01:00:00" } else { "8G" };
    let needs_unit = || {
        Problem::new(format!("`{{{key}}}` is a count, so its factor needs the unit of `{wanted}`"))
            .suggest(format!("write such as \"{example} * {{{key}}}\""))
    };
    match (unit, factor) {
        (Some(unit), None) if unit == amount.unit() => Ok(1.into()),
        (Some(unit), Some(factor)) if unit == amount.unit() => decimal(factor).ok_or_else(|| {
            Problem::new("a factor is a number above 0").suggest("write such as 2 or 0.5")
        }),
        (Some(Unit::Count), factor) => match factor.map(|factor| parse(factor, amount)) {
            Some(Ok(Quantity::Absolute(each @ 1..))) => Ok(each.into()),
            _ => Err(needs_unit()),
        },
        _ => Err(Problem::new(format!("`{{{key}}}` cannot give a value for `{wanted}`"))
            .suggest("use an amount in the same unit, or a count with a factor")),
    }
}

fn decimal(text: &str) -> Option<Ratio> {
    let (whole, decimals) = text.split_once('.').unwrap_or((text, ""));
    let digits =
        number(&[whole, decimals].concat()).filter(|digits| (1..1_000_000_000).contains(digits))?;
    Some(Ratio::new(digits, 10_u64.checked_pow(decimals.len().try_into().ok()?)?))
}
