fn main() {
    tenter::main()
}
