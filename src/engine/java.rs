//! Finding a Java file's classes, since `1000.java` says nothing about them.

pub struct Classes {
    /// What `javac` needs the file to be called, without `.java`.
    pub file_stem: String,
    /// The full name of the class that holds `main`.
    pub main: String,
}

pub fn classes(source: &str) -> Classes {
    let code = without_comments_and_strings(source).replace('{', " { ").replace('}', " } ");
    let words: Vec<&str> = code
        .split(|c: char| !c.is_alphanumeric() && !"_$.{}".contains(c))
        .filter(|word| !word.is_empty())
        .collect();
    let (mut package, mut public, mut main) = (String::new(), None, None);
    let (mut depth, mut current, mut is_public) = (0, "Main", false);
    for pair in words.windows(2) {
        match (pair[0], pair[1], depth) {
            ("{", ..) => depth += 1,
            ("}", ..) => depth -= 1,
            ("package", name, 0) => package = format!("{name}."),
            ("public", _, 0) => is_public = true,
            ("class" | "interface" | "enum" | "record", name, 0) => {
                current = name;
                public = public.or(std::mem::take(&mut is_public).then_some(name));
            }
            ("void", "main", 1)
                if main.is_none() || current == "Main" || public == Some(current) =>
            {
                main = Some(current)
            }
            _ => {}
        }
    }
    let main = main.or(public).unwrap_or("Main");
    Classes { file_stem: public.unwrap_or(main).into(), main: package + main }
}

fn without_comments_and_strings(mut source: &str) -> String {
    let mut code = String::new();
    let brackets = [("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("\"", "\""), ("'", "'")];
    while let Some(first) = source.chars().next() {
        let Some((open, close)) = brackets.into_iter().find(|pair| source.starts_with(pair.0))
        else {
            code.push(first);
            source = &source[first.len_utf8()..];
            continue;
        };
        let mut rest = source[open.len()..].chars();
        while !rest.as_str().is_empty() && !rest.as_str().starts_with(close) {
            if rest.next() == Some('\\') && open == close {
                rest.next();
            }
        }
        source = rest.as_str().get(close.len()..).unwrap_or_default();
        code.push(' ');
    }
    code
}

#[cfg(test)]
mod tests {
    #[test]
    fn nested_classes_comments_and_strings_do_not_mislead() {
        let source = r#"package a.b; // public class Old {
            class Pair { char c = '{'; String s = "\" class X {"; }
            public final class Solver { static class Reader {} public static void main(String[] a) {} }"#;
        let classes = super::classes(source);
        assert_eq!((&*classes.file_stem, &*classes.main), ("Solver", "a.b.Solver"));
    }
}
