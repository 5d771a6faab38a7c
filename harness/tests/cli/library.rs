//! The Rust library. The examples in its documentation run each function too.

use nxlab::{AnalyzeOptions, DiffOptions, DiffVerdict, Error, ErrorKind, RunOptions, VerifyOptions, VerifyVerdict};

use crate::lab::{Lab, RIGHT, on_three};

fn place_of_input_error<T: std::fmt::Debug>(result: Result<T, Error>) -> String {
    let error = result.unwrap_err();
    assert_eq!(error.kind, ErrorKind::Input, "{error}");
    assert!(error.advice.is_some(), "{error}");
    error.place.unwrap()
}

#[test]
fn an_option_out_of_range_is_an_error_that_names_it() {
    let with = |change: fn(&mut DiffOptions)| {
        let mut options = DiffOptions::new(["a.rs"]);
        change(&mut options);
        place_of_input_error(nxlab::diff(&options))
    };
    assert_eq!(with(|options| options.tolerance = Some(1.0)), "tolerance");
    assert_eq!(with(|options| options.tolerance = Some(f64::NAN)), "tolerance");
    assert_eq!(with(|options| options.seconds = u64::MAX), "seconds");
    assert_eq!(with(|options| options.substrates.clear()), "substrates");

    let mut options = AnalyzeOptions::new("results/nx");
    options.n = Some(1);
    assert_eq!(place_of_input_error(nxlab::analyze(&options)), "n");
    assert_eq!(place_of_input_error(nxlab::run(&RunOptions::new("experiments/revival"))), "experiments/revival");
}

#[test]
fn a_diff_that_compares_nothing_is_inconclusive() {
    let lab = Lab::new();
    lab.write("a.rs", "fn f(x: i64) -> i64 { panic!(\"{x}\") }").write("b.rs", "fn f(_: i64) -> i64 { todo!() }");
    let mut options = DiffOptions::new([lab.path("a.rs"), lab.path("b.rs")]);
    options.inputs = 20;
    let diff = nxlab::diff(&options).unwrap();
    assert_eq!((diff.verdict, diff.inputs), (DiffVerdict::Inconclusive, 0));
    assert!(diff.warnings[0].contains("Not compared"), "{:?}", diff.warnings);
}

#[test]
fn the_library_writes_the_same_tables_as_the_command_line() {
    let lab = Lab::with(&[RIGHT.to_owned(), on_three("return 7;"), "No code.".to_owned()]);
    let by_command = lab.run();
    let by_library = nxlab::run(&RunOptions::new(lab.path("experiments/e"))).unwrap();
    for table in by_command.tables() {
        assert_eq!(std::fs::read_to_string(by_library.folder.join(&table)).unwrap(), by_command.read(&table));
    }

    let analysis = nxlab::analyze(&AnalyzeOptions::new(&by_command.folder)).unwrap();
    assert_eq!(analysis.models, by_library.models);
    assert_eq!(analysis.models[0].lambda.unwrap().value, 0.05);
    let failed: Vec<_> = analysis.versions.iter().map(|version| version.failed_inputs.clone()).collect();
    assert_eq!(failed, [Some(vec![]), Some(vec![3]), None]);
    assert_eq!(analysis.inputs("twice").unwrap(), [(3, "[3]".to_owned())]);

    let verification = nxlab::verify(&VerifyOptions::new(&by_command.folder)).unwrap();
    assert_eq!(verification.verdict, VerifyVerdict::Reproduced);
}
