//! The instrumented plugin, loaded at run time, finds libFuzzer and the sanitizer in the program.

fn main() {
    println!("cargo::rustc-link-arg-bin=entry_points=-Wl,--export-dynamic");
}
