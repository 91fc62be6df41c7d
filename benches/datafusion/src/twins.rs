//! Each built-in beside the shortest DataFusion expression that gives its answer.
//!
//! Operators are left out, as they stay DataFusion's own, and so are the constants and the clocks.

/// Two calls that give the same answer.
#[derive(Clone, Copy)]
pub struct Twin {
    pub ours: &'static str,
    pub theirs: &'static str,
    /// What DataFusion needs instead to treat NULL as Hive does.
    pub theirs_with_nulls: &'static str,
    /// Untimed expressions of the results `r`, ours and then theirs, that remove a difference of spelling.
    pub compared_as: [&'static str; 2],
    /// Whether the two define another answer for other text.
    pub needs_ascii: bool,
}

impl Twin {
    pub fn function(&self) -> &'static str {
        self.ours.split('(').next().unwrap()
    }

    const fn with_nulls(self, theirs_with_nulls: &'static str) -> Self {
        Self { theirs_with_nulls, ..self }
    }

    const fn compared_as(self, ours: &'static str, theirs: &'static str) -> Self {
        Self { compared_as: [ours, theirs], ..self }
    }

    const fn ascii_only(self) -> Self {
        Self { needs_ascii: true, ..self }
    }
}

const fn twin(ours: &'static str, theirs: &'static str) -> Twin {
    Twin { ours, theirs, theirs_with_nulls: theirs, compared_as: ["r", "r"], needs_ascii: false }
}

const fn same(call: &'static str) -> Twin {
    twin(call, call)
}

pub const SCALARS: &[Twin] = &[
    // Strings
    same("lower(text)"),
    same("upper(text)"),
    same("initcap(text)"),
    same("concat(text, '-')").with_nulls("text || '-'"),
    same("concat(text, word)").with_nulls("text || word"),
    same("concat_ws('-', text, word)"),
    twin("concat_ws('-', words)", "array_to_string(words, '-')")
        .compared_as("r", "coalesce(r, '')"),
    same("length(text)"),
    same("character_length(text)"),
    same("octet_length(text)"),
    same("ascii(text)").ascii_only(),
    same("chr(code)"),
    same("repeat(word, 3)"),
    twin("repeat(word, small)", "repeat(word, small64)"),
    same("lpad(word, 12, '*')"),
    twin("lpad(word, width, letter)", "lpad(word, width64, letter)"),
    same("rpad(word, 12, '*')"),
    twin("rpad(word, width, letter)", "rpad(word, width64, letter)"),
    same("reverse(text)"),
    same("replace(text, 'ea', '-')"),
    same("replace(text, letter, '--')"),
    same("translate(text, 'aeo', '430')"),
    same("translate(text, letter, '_')"),
    same("instr(text, 'ea')"),
    same("instr(text, letter)"),
    twin("locate('ea', text)", "strpos(text, 'ea')"),
    twin("locate(letter, text)", "strpos(text, letter)"),
    same("find_in_set('ea', csv)"),
    same("find_in_set(word, csv)"),
    same("levenshtein(word, 'kitten')"),
    same("levenshtein(word, text)"),
    same("trim(padded)"),
    same("ltrim(padded)"),
    same("rtrim(padded)"),
    same("substr(text, 2, 8)"),
    twin("substr(text, small, width)", "substr(text, small64, width64)"),
    same("substring_index(csv, ',', 2)"),
    twin("substring_index(csv, letter, small)", "substring_index(csv, letter, small64)"),
    twin("split(csv, ',')", "string_to_array(csv, ',')"),
    // Regular expressions
    twin("regexp(text, '[aeiou]{2}')", "regexp_like(text, '[aeiou]{2}')"),
    twin("regexp(text, pattern)", "regexp_like(text, pattern)"),
    twin("regexp_replace(text, '[aeiou]+', '_')", "regexp_replace(text, '[aeiou]+', '_', 'g')"),
    twin("regexp_replace(text, pattern, '_')", "regexp_replace(text, pattern, '_', 'g')"),
    twin("regexp_extract(text, ' ([a-z]+)', 1)", "regexp_match(text, ' ([a-z]+)')[1]")
        .compared_as("nullif(r, '')", "r"),
    // Encodings
    twin("hex(m)", "to_hex(m)").compared_as("r", "upper(r)"),
    twin("hex(text)", "encode(text, 'hex')").compared_as("r", "upper(r)"),
    twin("unhex(coded)", "decode(coded, 'hex')"),
    twin("base64(bytes)", "encode(bytes, 'base64pad')"),
    twin("unbase64(coded)", "decode(coded, 'base64')"),
    same("uuid()").compared_as("length(r)", "length(r)"),
    // Maths
    same("abs(x)"),
    same("abs(n)"),
    twin("sign(x)", "signum(x)"),
    same("floor(x)"),
    same("ceil(x)"),
    same("round(x)"),
    same("round(x, 2)"),
    same("sqrt(y)"),
    same("degrees(x)"),
    same("radians(x)"),
    twin("factorial(width)", "factorial(width64)"),
    twin("rand()", "random()").compared_as("r BETWEEN 0 AND 1", "r BETWEEN 0 AND 1"),
    // Conditionals
    same("greatest(width64, small64)"),
    same("greatest(width64, 7)"),
    same("least(width64, small64)"),
    same("least(width64, 7)"),
    same("nullif(width64, small64)"),
    same("nullif(word, 'ea')"),
    same("nvl(n, 0)"),
    same("nvl(text, word)"),
    same("coalesce(n, m, 0)"),
    same("coalesce(text, word, '')"),
    // Dates
    twin("year(day)", "date_part('year', day)"),
    twin("year(moment)", "date_part('year', moment)"),
    twin("quarter(day)", "date_part('quarter', day)"),
    twin("month(day)", "date_part('month', day)"),
    twin("day(day)", "date_part('day', day)"),
    twin("dayofweek(day)", "date_part('dow', day)").compared_as("r", "r + 1"),
    twin("weekofyear(day)", "date_part('week', day)"),
    twin("hour(moment)", "date_part('hour', moment)"),
    twin("minute(moment)", "date_part('minute', moment)"),
    twin("second(moment)", "date_part('second', moment)"),
    same("to_date(day_text)"),
    same("to_date(moment)"),
    twin("trunc(day, 'MM')", "CAST(CAST(date_trunc('month', day) AS DATE) AS STRING)"),
    twin("date_format(moment, 'dd/MM/yyyy HH:mm')", "to_char(moment, '%d/%m/%Y %H:%M')"),
    twin("from_unixtime(m)", "to_char(from_unixtime(m), '%Y-%m-%d %H:%M:%S')"),
    twin("unix_timestamp(moment)", "to_unixtime(moment)"),
    twin("unix_timestamp(day_text, 'yyyy-MM-dd')", "to_unixtime(day_text)"),
    // Collections
    twin("array(n, m)", "make_array(n, m)"),
    twin("array(text, word)", "make_array(text, word)"),
    same("struct(n, text)").compared_as("r['col2']", "r['c1']"),
    same("named_struct('n', n, 'text', text)"),
    twin("map('n', n, 'm', m)", "make_map('n', n, 'm', m)"),
    twin("size(numbers)", "cardinality(numbers)").compared_as("nullif(r, -1)", "r"),
    twin("array_contains(numbers, 7)", "array_has(numbers, 7)").compared_as("r", "r IS TRUE"),
    twin("array_contains(numbers, width64)", "array_has(numbers, width64)")
        .compared_as("r", "r IS TRUE"),
    twin("array_contains(words, 'ea')", "array_has(words, 'ea')").compared_as("r", "r IS TRUE"),
    twin("sort_array(numbers)", "array_sort(numbers)"),
    twin("sort_array(words)", "array_sort(words)"),
    same("map_keys(pairs)").compared_as("r", "coalesce(r, [])"),
    same("map_values(pairs)").compared_as("r", "coalesce(r, [])"),
];

pub const AGGREGATES: &[Twin] = &[
    same("count(x)"),
    same("count(text)"),
    same("sum(n)"),
    same("sum(x)"),
    same("avg(x)"),
    same("min(x)"),
    same("min(text)"),
    same("max(n)"),
    same("max(text)"),
    same("var_pop(x)"),
    same("var_samp(x)"),
    same("stddev_pop(x)"),
    same("stddev_samp(x)"),
    same("covar_pop(x, y)"),
    same("covar_samp(x, y)"),
    same("corr(x, y)"),
    twin("percentile(n, 0.5)", "percentile_cont(n, 0.5)"),
    twin("collect_list(n)", "array_agg(n)").compared_as("r", "array_compact(r)"),
    twin("collect_list(word)", "array_agg(word)").compared_as("r", "array_compact(r)"),
    twin("collect_set(code)", "array_agg(DISTINCT code)")
        .compared_as("array_sort(r)", "array_sort(array_compact(r))"),
];

/// Functions that spend their time in the same call of libm or of a digest on both sides.
pub const LIBRARY_BOUND: &[Twin] = &[
    same("cbrt(x)"),
    same("exp(unit)"),
    same("ln(y)"),
    same("log2(y)"),
    same("log10(y)"),
    same("log(3.0, y)"),
    same("pow(y, 1.5)"),
    same("pow(y, unit)"),
    same("sin(x)"),
    same("cos(x)"),
    same("tan(x)"),
    same("asin(unit)"),
    same("acos(unit)"),
    same("atan(x)"),
    same("md5(text)"),
    twin("sha2(text, 256)", "sha256(text)").compared_as("r", "encode(r, 'hex')"),
    twin("sha2(text, 512)", "sha512(text)").compared_as("r", "encode(r, 'hex')"),
];

/// Whole queries over Parquet, each with a name.
pub const QUERIES: &[(&str, Twin)] = &[
    (
        "clean text",
        same(
            "SELECT lower(substr(trim(padded), 1, 1)) AS initial, max(length(replace(text, 'e', ''))) \
             FROM t GROUP BY 1 ORDER BY 1",
        ),
    ),
    (
        "monthly report",
        twin(
            "SELECT year(day), month(day), avg(x), stddev_samp(y) FROM t GROUP BY 1, 2 ORDER BY 1, 2",
            "SELECT date_part('year', day), date_part('month', day), avg(x), stddev_samp(y) \
             FROM t GROUP BY 1, 2 ORDER BY 1, 2",
        ),
    ),
    (
        "format times",
        twin(
            "SELECT date_format(moment, 'yyyy-MM'), count(*) FROM t GROUP BY 1 ORDER BY 1",
            "SELECT to_char(moment, '%Y-%m'), count(*) FROM t GROUP BY 1 ORDER BY 1",
        ),
    ),
    (
        "search lists",
        twin(
            "SELECT count(*), sum(n) FROM t WHERE array_contains(numbers, width64)",
            "SELECT count(*), sum(n) FROM t WHERE array_has(numbers, width64)",
        ),
    ),
    (
        "count words",
        twin(
            "SELECT length(w), count(*) FROM t LATERAL VIEW explode(split(csv, ',')) v AS w \
             GROUP BY 1 ORDER BY 1",
            "SELECT length(w), count(*) FROM (SELECT unnest(string_to_array(csv, ',')) AS w FROM t) \
             GROUP BY 1 ORDER BY 1",
        ),
    ),
];
