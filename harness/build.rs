//! `include_dir!` does not tell cargo which folders it embeds.

fn main() {
    println!("cargo::rerun-if-changed=targets");
    println!("cargo::rerun-if-changed=generators");
}
