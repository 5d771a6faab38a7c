// The library's examples include this. It enters a temporary lab, whose one experiment has three recorded replies.
{
    let lab = tempfile::tempdir().unwrap();
    let experiment = lab.path().join("experiments/small");
    std::fs::create_dir_all(experiment.join("replies")).unwrap();
    let settings = "targets = ['money-split']\ngenerators = ['frontier']\nsamples = 3\ninputs = 100\n";
    std::fs::write(experiment.join("experiment.toml"), settings).unwrap();
    std::fs::copy("experiments/nx/replies/frontier.jsonl", experiment.join("replies/frontier.jsonl")).unwrap();
    std::env::set_current_dir(lab.path()).unwrap();
    lab
}
