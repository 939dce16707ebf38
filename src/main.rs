fn main() -> std::process::ExitCode {
    lab86::main()
}
