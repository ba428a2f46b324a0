//! Prints results as the Markdown tables that `docs/performance.md` has.

/// Starts a table. Its first column has the rows' names.
pub(crate) fn table<'a>(title: &str, columns: impl IntoIterator<Item = &'a str>) {
    let columns: Vec<&str> = columns.into_iter().collect();
    println!("\n{title}\n\n| {} |", columns.join(" | "));
    println!("| --- |{}", " --: |".repeat(columns.len() - 1));
}

/// Prints `figures`, and after them `ratios`.
pub(crate) fn row(name: &str, figures: &[f64], ratios: &[f64]) {
    let figures = figures.iter().map(|&figure| format!(" {} |", rounded(figure)));
    let ratios = ratios.iter().map(|&ratio| format!(" {}× |", rounded(ratio)));
    println!("| {name} |{}", figures.chain(ratios).collect::<String>());
}

/// No more digits than a shared machine can repeat.
pub(crate) fn rounded(figure: f64) -> String {
    let decimals = match figure {
        0.0 | 20.0.. => 0,
        2.0.. => 1,
        _ => 2,
    };
    format!("{figure:.decimals$}")
}
