fn main() -> std::process::ExitCode {
    caserun::main()
}
