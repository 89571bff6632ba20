//! Linker options for the library alone, which `.cargo/config.toml` would give to programs too.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let option = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        // The default is the library's path in the build folder.
        Ok("macos") => "-Wl,-install_name,@rpath/libskitter.dylib",
        Ok("emscripten") => "-sSIDE_MODULE=2",
        _ => return,
    };
    println!("cargo::rustc-link-arg-cdylib={option}");
}
