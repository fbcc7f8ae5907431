//! Input that could grow without bound is refused, or costs no more than its size.

use crate::problems::*;

/// Makes `maze/0`, from which links lead to 2^24 paths.
const MAZE: &str = "for k in $(seq 0 23); do mkdir -p maze/$k; \
                    for name in a b; do ln -s ../$((k + 1)) maze/$k/$name; done; done";

#[test]
fn a_constant_in_a_constant_is_not_replaced() {
    let project = three_cases(&format!("{NEW_FORMAT}constants:\n  a: '{{{{b}}}}'\n  b: x"));
    project.write("p/input_validators/small.sh", "word='{{a}}'; [ ${#word} = 5 ] && exit 42");
    project.run("verify p").exits(0).says("3 inputs valid");
}

#[test]
fn a_maze_of_links_is_refused_as_a_checker() {
    let project = polygon_with("files/check.sh", "../maze/0");
    project.shell(MAZE).exits(0);
    project.run("verify p").exits(2).says("maze");
}

#[test]
fn a_maze_of_links_is_refused_wherever_a_folder_is_searched() {
    let project = new_package();
    project.shell(&format!("{MAZE}; ln -s ../../../maze/0 p/data/secret/maze")).exits(0);
    for arguments in ["list maze/0 -e cat", "verify maze/0", "list p -e cat"] {
        project.run(arguments).exits(2).says("links");
    }
}
