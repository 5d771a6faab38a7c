fn main() -> std::process::ExitCode {
    nxlab::main()
}
