//! Prints the functions that it finds in a library.

use udfkit_renamed as _;

fn main() -> kit::Result<()> {
    for function in kit::Registry::linked()?.functions().filter(|function| !function.info().builtin)
    {
        println!("{}{}", function.info().name, function.info().signatures[0]);
    }
    Ok(())
}
