//! Every model reader, with inference, formulas and reports behind it. The seeds decide which reader is exercised.
#![no_main]

use graphprof::{Format, Model, Optimizer, Precision, Rules, Settings, View};

const VIEWS: [View; 5] = [View::Scope, View::Graph, View::Op, View::Code, View::Flops];
const FORMATS: [Format; 7] =
    [Format::Tree, Format::Table, Format::Json, Format::Csv, Format::Markdown, Format::Html, Format::Folded];

// The input's length picks among the options, so that every input stays a file that the command can be given.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(model) = Model::from_bytes(bytes) else { return };
    let plain = Settings::default();
    let settings = match bytes.len() % 6 {
        0 => return evaluate_formulas(&model),
        1 => plain.rules(Rules::Tfprof),
        2 => plain.batch(3),
        3 => plain.with_memory().train(Optimizer::Adam),
        4 => plain.with_memory().precision(Precision::Mixed),
        _ => plain.with_memory(),
    };
    let Ok(profile) = model.profile(&settings) else { return };
    let view = VIEWS[bytes.len() % VIEWS.len()];
    for report in [profile.summary(), profile.report(view)].into_iter().flatten() {
        // Not every report has every format.
        let _ = report.render(FORMATS[bytes.len() % FORMATS.len()]);
    }
});

fn evaluate_formulas(model: &Model) {
    let Ok(formulas) = model.formulas(&Settings::default()) else { return };
    for formula in [formulas.macs, formulas.float_ops] {
        std::hint::black_box((formula.expression(), formulas.evaluate(formula, &[("batch", 2)])));
    }
}
