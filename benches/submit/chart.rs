//! The chart of latency against queue depth.

use std::fmt::Write;

const LEFT: f64 = 60.0;
const RIGHT: f64 = 480.0;
const TOP: f64 = 44.0;
const BOTTOM: f64 = 250.0;

/// Each series with its colour, its dashes, and how far its label stands above its last point.
const SERIES: [(&str, &str, &str, f64); 3] = [
    ("no plugin", "#57606a", "4 4", 22.0),
    ("tailor", "#0969da", "none", 4.0),
    ("Lua", "#bc4c00", "none", -4.0),
];

/// `points` are depths, each with the milliseconds of every series.
pub fn svg(points: &[(usize, [f64; 3])], slurm: &str) -> String {
    let &(deepest, last) = points.last().unwrap();
    let slowest = points.iter().flat_map(|(_, times)| *times).fold(0.0, f64::max);
    let step = round_step(slowest);
    let lines = (slowest / step).ceil();
    let x = |depth: usize| LEFT + (RIGHT - LEFT) * depth as f64 / deepest as f64;
    let y = |ms: f64| BOTTOM - (BOTTOM - TOP) * ms / (step * lines);

    let title = format!("Time to submit a job, at one job a second ({slurm}, median)");
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="620" height="300" viewBox="0 0 620 300" font-family="sans-serif" font-size="13" fill="#24292f">
<title>{title}</title>
<rect width="620" height="300" rx="6" fill="#fff"/>
<text x="{LEFT}" y="24" font-weight="bold">{title}</text>
<text x="270" y="290" text-anchor="middle">Jobs in the queue</text>
"##
    );
    let mut add = |element: String| writeln!(svg, "{element}").unwrap();
    for ms in (0..=lines as u32).map(|line| f64::from(line) * step) {
        let y = y(ms);
        add(format!(r##"<path d="M{LEFT} {y:.1}H{RIGHT}" stroke="#d8dee4"/>"##));
        add(format!(r#"<text x="54" y="{y:.1}" dy="4" text-anchor="end">{ms} ms</text>"#));
    }
    for depth in (0..=5).map(|fifth| deepest * fifth / 5) {
        add(format!(r#"<text x="{:.1}" y="270" text-anchor="middle">{depth}</text>"#, x(depth)));
    }
    for (index, (name, colour, dashes, lift)) in SERIES.into_iter().enumerate().rev() {
        let point =
            |&(depth, times): &(_, [f64; 3])| format!("{:.1},{:.1}", x(depth), y(times[index]));
        let (line, ms) = (Vec::from_iter(points.iter().map(point)).join(" "), last[index]);
        add(format!(
            r#"<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2.5" stroke-dasharray="{dashes}"/>"#
        ));
        let y = y(ms) - lift;
        add(format!(r#"<text x="488" y="{y:.1}" fill="{colour}">{name}: {ms:.1} ms</text>"#));
    }
    svg + "</svg>\n"
}

/// A round distance between grid lines, of which five reach `most`.
fn round_step(most: f64) -> f64 {
    let mut steps = (0..).flat_map(|power| [1.0, 2.0, 5.0].map(|first| first * 10_f64.powi(power)));
    steps.find(|step| step * 5.0 >= most).unwrap()
}
