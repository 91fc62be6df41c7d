//! Finds a crate's doc comments in its source, by following its `mod` lines.

use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use udfkit_core::{Error, FunctionInfo, Result};

pub(super) struct Comment {
    pub text: String,
    /// Whether the comment is under a `cfg`, so that its functions may not be compiled.
    pub is_conditional: bool,
    /// A file, or a function's Rust path.
    origin: String,
    first_line: Option<usize>,
}

impl Comment {
    pub fn of_function(info: &FunctionInfo) -> Self {
        let (text, origin) = (info.doc.clone(), info.origin.clone());
        Self { text, is_conditional: false, origin, first_line: None }
    }

    /// Names the place of one of the comment's lines, which count from 0.
    pub fn place(&self, line: usize) -> String {
        match self.first_line {
            Some(first) => format!("{}:{}", self.origin, first + line),
            None => self.origin.clone(),
        }
    }
}

/// The root of the crate that has `file`, which is named from the package's workspace.
pub(super) fn crate_root(package: &Path, file: &str) -> PathBuf {
    let mut places = package.ancestors().map(|folder| folder.join(file));
    let file = places.find(|path| path.exists()).unwrap_or(file.into());
    let folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(package));
    let mut roots = folders.flat_map(|folder| ["lib.rs", "main.rs"].map(|name| folder.join(name)));
    let root =
        roots.find(|root| CommentFinder::of(root).is_ok_and(|scan| scan.files.contains(&file)));
    root.unwrap_or(file)
}

pub(super) fn doc_comments(root: &Path) -> Result<Vec<Comment>> {
    Ok(CommentFinder::of(root)?.comments)
}

#[derive(Default)]
struct CommentFinder {
    files: Vec<PathBuf>,
    comments: Vec<Comment>,
}

#[derive(Clone, Copy)]
struct Module<'a> {
    file: &'a Path,
    /// The folder that holds the files of the module's submodules.
    folder: &'a Path,
    is_conditional: bool,
}

/// The attributes before an item.
#[derive(Default)]
struct Attributes {
    lines: Vec<String>,
    start: Option<Span>,
    /// Whether a macro writes some of the comment, which the registry then has in full.
    is_partial: bool,
    path: Option<String>,
}

impl CommentFinder {
    fn of(root: &Path) -> Result<Self> {
        let mut scan = Self::default();
        scan.file(Module { file: root, folder: &root.with_file_name(""), is_conditional: false })?;
        Ok(scan)
    }

    fn file(&mut self, scope: Module<'_>) -> Result<()> {
        self.files.push(scope.file.to_owned());
        let tokens = read(scope.file)?.parse();
        self.tokens(tokens.map_err(|error| Error::new(error).context(scope.file.display()))?, scope)
    }

    fn tokens(&mut self, tokens: TokenStream, mut outer: Module<'_>) -> Result<()> {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let mut rest = &tokens[..];
        self.attributes(&mut rest, &["#", "!"], &mut outer)?;
        let (mut scope, mut path) = (outer, None);
        loop {
            path = self.attributes(&mut rest, &["#"], &mut scope)?.or(path);
            match rest {
                [] => return Ok(()),
                [keyword, TokenTree::Ident(name), body, ..] if is(keyword, "mod") => {
                    let name = name.to_string();
                    self.module(name.trim_start_matches("r#"), body, path.take(), scope)?;
                    rest = &rest[2..];
                }
                [TokenTree::Group(group), ..] => self.tokens(group.stream(), scope)?,
                _ => {}
            }
            let is_body = matches!(&rest[0], TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
            if is_body || is(&rest[0], ";") {
                scope = outer;
            }
            rest = &rest[1..];
        }
    }

    /// Reads the attributes that start with `marks`, and returns their `path`.
    fn attributes(
        &mut self,
        rest: &mut &[TokenTree],
        marks: &[&str],
        scope: &mut Module<'_>,
    ) -> Result<Option<String>> {
        let mut all = Attributes::default();
        while let Some(TokenTree::Group(group)) = rest.get(marks.len())
            && rest.iter().zip(marks).all(|(token, mark)| is(token, mark))
        {
            self.attribute(&group.stream().into_iter().collect::<Vec<_>>(), &mut all, scope)?;
            *rest = &rest[marks.len() + 1..];
        }
        if let (Some(start), false) = (all.start, all.is_partial) {
            self.add(all.lines.join("\n"), start.start().line, *scope);
        }
        Ok(all.path)
    }

    fn attribute(
        &mut self,
        tokens: &[TokenTree],
        all: &mut Attributes,
        scope: &mut Module<'_>,
    ) -> Result<()> {
        match tokens {
            [name, ..] if is(name, "cfg") => scope.is_conditional = true,
            [name, _, path] if is(name, "path") => all.path = string(path.clone()),
            [name, _, text]
                if is(name, "doc")
                    && let Some(text) = string(text.clone()) =>
            {
                all.start.get_or_insert(name.span());
                all.lines.push(text);
            }
            [name, _, include, _, TokenTree::Group(path)]
                if is(name, "doc")
                    && is(include, "include_str")
                    && let Some(path) = string(path.stream()) =>
            {
                let file = &scope.file.with_file_name(path);
                self.add(read(file)?, 1, Module { file, ..*scope });
            }
            [name, equals, ..] => all.is_partial |= is(name, "doc") && is(equals, "="),
            _ => {}
        }
        Ok(())
    }

    fn module(
        &mut self,
        name: &str,
        body: &TokenTree,
        path: Option<String>,
        scope: Module<'_>,
    ) -> Result<()> {
        let folder = &scope.folder.join(name);
        if let TokenTree::Group(body) = body {
            return self.tokens(body.stream(), Module { folder, ..scope });
        }
        if let Some(file) =
            &path.map(|path| scope.file.with_file_name(path)).filter(|file| file.exists())
        {
            return self.file(Module { file, folder: &file.with_file_name(""), ..scope });
        }
        // A module that is not compiled need not exist.
        let files = [folder.with_extension("rs"), folder.join("mod.rs")];
        files
            .iter()
            .filter(|file| file.exists())
            .try_for_each(|file| self.file(Module { file, folder, ..scope }))
    }

    fn add(&mut self, text: String, line: usize, Module { file, is_conditional, .. }: Module<'_>) {
        let origin = file.display().to_string();
        self.comments.push(Comment { text, is_conditional, origin, first_line: Some(line) });
    }
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

fn string(tokens: impl Into<TokenStream>) -> Option<String> {
    syn::parse2::<syn::LitStr>(tokens.into()).ok().map(|literal| literal.value())
}

fn read(file: &Path) -> Result<String> {
    fs::read_to_string(file).map_err(|error| Error::new(error).context(file.display()))
}
