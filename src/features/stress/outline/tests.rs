//! How far inputs of each format shrink, when any input that contains `777` counts as failing.

use super::Outline;
use crate::support::reduce::Shrinkable;

/// Keeps taking the first edit that gives a smaller failing input, until there is none.
fn smallest(input: &str, still_fails: impl Fn(&str) -> bool) -> String {
    let (mut structure, mut text): (Box<dyn Shrinkable>, _) =
        (Box::new(Outline::of(input.as_bytes())), input.to_owned());
    loop {
        let candidates = (0..)
            .map_while(|pass| structure.candidates(pass))
            .flatten()
            .filter_map(|candidate| candidate());
        let mut texts =
            candidates.map(|(structure, bytes)| (structure, String::from_utf8(bytes).unwrap()));
        let Some(better) =
            texts.find(|(_, new)| (new.len(), new) < (text.len(), &text) && still_fails(new))
        else {
            return text;
        };
        drop(texts);
        (structure, text) = better;
    }
}

#[test]
fn counts_follow_what_they_count() {
    let formats = [
        ("5\n3 9 777 4 8\n", "1\n777\n"),
        ("4\n5\n777\n8\n6\n", "1\n777\n"),
        ("4 5 6 777 8\n", "1 777\n"),
        ("3 9\n5 777 8\n4 6 2\n", "1 1\n777\n1\n"),
        ("2 3\n4 5 6\n7 777 9\n", "1 1\n777\n"),
        ("3\n4 5 6\n7 777 9\n2 2 2\n", "1\n777\n"),
        ("3 5\n.....\n.777.\n#....\n2\n1\n2\n", "1 3\n777\n1\n1\n"),
        ("3\n2 3\n...\n.#.\n3 5\n..#..\n.777.\n#....\n2 2\n..\n##\n", "1\n1 3\n777\n"),
        ("6\nab777c\n", "3\n777\n"),
        ("3\n2\n5 6\n4\n5 777 6 8\n2\n9 9\n", "1\n1\n777\n"),
        ("3\nadd 5 6\ndel 777\nquit\n", "1\nd 777\n"),
        ("no counts\nin this 777 file\nat all\n", "777\n"),
    ];
    for (input, expected) in formats {
        assert_eq!(smallest(input, |text| text.contains("777")), expected, "{input}");
    }
}

#[test]
fn edges_keep_their_ends_among_the_vertices() {
    let graph = "9 4\n1 2 50\n8 5 777\n3 9 60\n2 4 70\n";
    assert_eq!(smallest(graph, |text| text.contains("777")), "2 1\n2 1 777\n");
    let tree = "5\n1 2 50\n2 3 60\n3 4 777\n4 5 70\n";
    assert_eq!(smallest(tree, |text| text.contains("777")), "2\n1 2 777\n");
}

#[test]
fn odd_inputs_do_not_panic() {
    for input in [
        "",
        "\n\n",
        "2",
        "0\n",
        "5 5\n",
        "2\n\n1\n",
        "-9223372036854775808 3\n",
        "2\n가나\n다라\n",
        "\n2\n1 2\n",
    ] {
        assert!(smallest(input, |_| true).len() <= input.len());
    }
}
