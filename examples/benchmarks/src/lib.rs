//! The harness of the benchmarks: contenders take turns in one run, and a row gives their ratio.

use std::time::Duration;

const ROUNDS: usize = 7;

/// What a row should reach, as the peer's figure divided by ours.
#[derive(Clone, Copy)]
pub enum Target {
    /// The row is only reported.
    None,
    /// At least this ratio.
    AtLeast(f64),
}

/// Whether the command line, as in `cargo bench -p .. -- hand`, asks for the rows named `work`.
pub fn is_selected(work: &str) -> bool {
    let mut filters = std::env::args()
        .skip(1)
        .filter(|arg| !arg.starts_with('-'))
        .peekable();
    filters.peek().is_none() || filters.any(|filter| work.contains(&filter))
}

/// Starts a table.
pub fn print_header() {
    println!("\n| Work | session-scoped | Beside | Its figure | Ratio | Target |");
    println!("|---|--:|---|--:|--:|---|");
}

/// Prints one comparison. Lower figures are better, so a ratio above 1 is a win.
pub fn print_row(work: &str, unit: &str, ours: f64, peer: &str, theirs: f64, target: Target) {
    let ratio = theirs / ours;
    let verdict = match target {
        Target::None => String::new(),
        Target::AtLeast(goal) => format!(
            "{goal}: {}",
            if ratio >= goal { "met" } else { "**missed**" }
        ),
    };
    let show = |figure: f64| format!("{figure:.*} {unit}", usize::from(figure < 100.0));
    println!(
        "| {work} | {} | {peer} | {} | {ratio:.2} | {verdict} |",
        show(ours),
        show(theirs)
    );
}

/// Runs the contenders in turn, so that a noisy moment hits them all, and gives each one's median.
/// The first round only warms up.
pub fn medians<const N: usize>(mut contenders: [&mut dyn FnMut() -> f64; N]) -> [f64; N] {
    let mut round = || contenders.each_mut().map(|contender| contender());
    round();
    let rounds: [[f64; N]; ROUNDS] = std::array::from_fn(|_| round());
    std::array::from_fn(|contender| {
        let mut figures = rounds.map(|round| round[contender]);
        figures.sort_by(f64::total_cmp);
        figures[ROUNDS / 2]
    })
}

/// Nanoseconds for each of `count` operations.
pub fn nanos_each(elapsed: Duration, count: u32) -> f64 {
    elapsed.as_secs_f64() * 1e9 / f64::from(count)
}

/// Ids of 37 bytes, like a prefix and a UUID's digits.
pub fn ids(count: u32) -> Vec<String> {
    let scatter = |n| u128::from(n).wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835);
    (1..=count)
        .map(|n| format!("chat-{:032x}", scatter(n)))
        .collect()
}
