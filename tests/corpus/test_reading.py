"""Files as people save them give the clean file's result, or a message that names the cause."""

import csv
import io
import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topicbench import InputError, check_seeds
from topicbench.corpus import limits
from topicbench.corpus.codebook import codebook_csv, read_codebook
from topicbench.corpus.documents import Columns, read_documents
from topicbench.corpus.source import Source

HEADER = ["id", "text", "labels"]
ROWS = [
    ["007", 'Très cher; "déjà" vu, vraiment', "price"],
    ["8", "N/A", ""],
    ["9", "two\nlines of ads", "ads|NA"],
    ["10", "null", "(none)"],
    ["11", "", ""],
]
TOPICS = ["price", "ads", "NA"]
CLEAN = ([row[0] for row in ROWS], [row[1] for row in ROWS], {0: {"price"}, 2: {"ads", "NA"}, 3: set()})
BOOK = {"price": ["cheap", "cost", "café"], "ads": ["ad", "banner"], "NA": ["null"]}
BOOK_ROWS = [[topic, " ".join(words)] for topic, words in BOOK.items()]


def write_csv(rows, name="file.csv", encoding="utf-8", **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n"} | dialect).writerows(rows)
    Path(name).write_bytes(out.getvalue().encode(encoding))
    return name


def write_xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([cell or None for cell in row])
    book.save("file.xlsx")
    return "file.xlsx"


def read(origin, label_file=None, columns=None, **more):
    found = read_documents(Source(origin, **more), TOPICS, columns, label_file)
    labels = found.labels
    rows = zip(labels.rows.tolist(), labels.matrix, strict=True) if labels else ()
    return (
        found.ids,
        found.texts,
        {row: {name for name, has in zip(labels.names, own, strict=True) if has} for row, own in rows},
    )


SAVED = {
    "plain": write_csv,
    "semicolons": lambda rows: write_csv(rows, delimiter=";"),
    "tabs": lambda rows: write_csv(rows, "file.TSV", delimiter="\t"),
    "byte-order mark": lambda rows: write_csv(rows, encoding="utf-8-sig", quoting=csv.QUOTE_ALL),
    "Excel's Unicode text": lambda rows: write_csv(rows, "file.txt", "utf-16", delimiter="\t", lineterminator="\r\n"),
    "Windows": lambda rows: write_csv(rows, encoding="cp1252", delimiter=";", lineterminator="\r\n"),
    "title": lambda rows: write_csv([["Feedback"], ["Exported in May, by us"], [], *rows]),
    "padded title": lambda rows: write_csv([["Topic", "", ""], ["", "", ""], *rows], delimiter=";"),
    "empty rows": lambda rows: write_csv([[], rows[0], ["  "], rows[1], [""] * len(rows[0]), *rows[2:], []]),
    "empty columns": lambda rows: write_csv([["", *row, ""] for row in rows]),
    "upper case": lambda rows: write_csv([[f" {name.upper()} " for name in rows[0]], *rows[1:]]),
    "xlsx": lambda rows: write_xlsx(data=rows),
    "xlsx with title and notes": lambda rows: write_xlsx(notes=[["Read me"]], data=[["Survey 2026"], [], *rows]),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_ways_of_saving(save):
    assert read(save([HEADER, *ROWS])) == CLEAN
    assert read_codebook(Source(save([["topic", "words"], *BOOK_ROWS]))) == BOOK


def test_other_formats():
    frame = pd.DataFrame(ROWS, columns=HEADER)
    frame.to_parquet("file.parquet")
    records = [{"id": row[0], "text": row[1]} | ({"labels": row[2].split("|")} if row[2] else {}) for row in ROWS]
    Path("file.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert read(frame) == read(frame.replace("", None)) == read("file.parquet") == read("file.jsonl") == CLEAN
    Path("file.txt").write_text('text\n"too" many, ads\n\nlast')
    assert read("file.txt") == (["1", "2", "3", "4"], ["text", '"too" many, ads', "", "last"], {})


def test_one_column_keeps_its_commas_and_empty_answers():
    Path("file.csv").write_text('Comment\nslow, and dear\n""\n"quoted, too"\nfeedback\n')
    assert read("file.csv")[1] == ["slow, and dear", "", "quoted, too", "feedback"]


@pytest.mark.parametrize("name", ["Comment", "feedback"])
def test_other_names_of_the_text_column(name):
    assert read(write_csv([["Response ID", name, "Label"], *ROWS])) == CLEAN


@pytest.mark.parametrize(
    "more",
    [
        [["Response ID", "What could be better?", "Codes"]],
        [
            ["Response ID", "What could be better?", "Codes"],
            ['{"ImportId":"_recordId"}', '{"ImportId":"QID1_TEXT"}', "{}"],
        ],
        [["", "Open-Ended Response", ""]],
    ],
)
def test_a_surveys_further_header_rows(more, caplog):
    assert read(write_csv([HEADER, *more, *ROWS])) == CLEAN
    assert "survey headers" in caplog.text


def test_a_guess_is_never_silent(caplog):
    rows = [["n", "Q7"], *([str(n), f"it is much too slow {n}"] for n in range(3))]
    assert read(write_csv(rows, encoding="utf-16"))[1][0] == "it is much too slow 0"
    assert "column 'Q7'" in caplog.text and "utf-16" in caplog.text
    assert read(write_csv([["text"], ["Привет"]], encoding="koi8-r"), encoding="koi8-r")[1] == ["Привет"]
    assert read(write_csv([["text"], ["Żółć"]], encoding="cp1250"), language="pl")[1] == ["Żółć"]


def test_labels_in_other_layouts():
    flags = [["1", "0", "0"], ["", "", ""], ["0", "x", "TRUE"], ["0", "0", "0"], ["", "", ""]]
    assert (
        read(
            write_csv(
                [["id", "text", "Price", "ADS", "na"], *(row[:2] + own for row, own in zip(ROWS, flags, strict=True))]
            )
        )
        == CLEAN
    )
    documents = write_csv([row[:2] for row in [HEADER, *ROWS]])
    labels = write_csv([["ID", "label"], ["10", "(None)"], ["9", " Ads"], ["007", "PRICE"], ["9", "NA"]], "labels.csv")
    assert read(documents, labels) == CLEAN
    assert read(write_csv([HEADER, ["1", "x", "Ads, price; other"]]))[2] == {0: {"ads", "price", "other"}}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("id,text\n1,a\n2,b\n1,c\n", r"row 4: the id '1' is repeated from row 2"),
        ("comment,feedback\na,b\n", "'comment', 'feedback' could each hold the text.*--text-column"),
        ("a,b\n1,2\n", "--text-column"),
        ("id,text\n1,fine\n2,slow, and dear\n3,fine\n", "line 3: 3 cells"),
        ('id,text\n1,"open\n2,swallowed\n', "line 2: a quotation mark"),
        ("id,text\n", "no documents"),
        ("", "empty"),
        ("text,price,ads\n" + "a,1,0\n" * 300 + "b,2,0\n", "row 302: the column 'price' holds '2'"),
    ],
)
def test_what_is_ambiguous_is_named(content, said):
    Path("file.csv").write_text(content)
    with pytest.raises(InputError, match=f"file.csv.*{said}"):
        read("file.csv")


def test_several_sheets_need_a_name():
    name = write_xlsx(May=[HEADER, ["1", "x", ""]], June=[HEADER, *ROWS])
    with pytest.raises(InputError, match=r"'May', 'June'.*--sheet"):
        read(name)
    assert read(name, sheet="june") == CLEAN
    with pytest.raises(InputError, match="no column is called 'body'"):
        read(name, columns=Columns(text="body"), sheet="June")


def test_limits_are_enforced(monkeypatch):
    with pytest.raises(InputError, match="row 2: 100,001 characters in one document"):
        read(write_csv([["text"], ["x" * 100_001]]))
    with pytest.raises(InputError, match="1,001 topics"):
        read_codebook(Source({f"t{k}": ["a"] for k in range(1001)}))
    monkeypatch.setitem(limits.LIMITS, "documents", 2)
    with pytest.raises(InputError, match="3 documents is past the limit"):
        read(write_csv([HEADER, *ROWS]))


@pytest.mark.parametrize(
    "rows",
    [
        [["price", "ads", "NA"], ["cheap", "ad", "null"], ["cost", "banner", ""], ["café", "", ""]],
        [["Theme", "Keyword"], *([topic, word] for topic, words in BOOK.items() for word in words)],
        [
            ["topic", "word"],
            *([topic * (not i), word] for topic, words in BOOK.items() for i, word in enumerate(words)),
        ],
        [["topic", "words"], *([topic, *words] for topic, words in BOOK.items())],
        [["words", "notes", "topic"], *([", ".join(words), "see the brief", topic] for topic, words in BOOK.items())],
    ],
)
def test_codebook_layouts(rows):
    assert read_codebook(Source(write_csv(rows))) == read_codebook(Source(write_xlsx(book=rows))) == BOOK


def test_codebooks_from_toml_and_phrases():
    Path("book.toml").write_text(
        'price = ["cheap", "cost", "café"]\nads = "ad banner"\nNA = ["null"]', encoding="utf-8"
    )
    assert read_codebook(Source("book.toml")) == read_codebook(Source(BOOK)) == BOOK
    rows = [["topic", "words"], ["a", "customer service; help"], ["b", "sign in"]]
    assert read_codebook(Source(write_csv(rows))) == {"a": ["customer service", "help"], "b": ["sign in"]}


@pytest.mark.parametrize(
    "rows",
    [BOOK_ROWS, [["topic", "words"], ["a", ""]], [["topic", "words"], ["a|b", "c"]], [["topic", "stuff"], ["a", "b"]]],
)
def test_a_doubtful_codebook_is_refused(rows):
    with pytest.raises(InputError, match=r"file\.csv"):
        read_codebook(Source(write_csv(rows)))


@given(
    st.dictionaries(
        st.from_regex(r"[a-z=@][a-z&%,]{2,6}X", fullmatch=True),
        st.lists(st.from_regex(r"[a-z=é]{1,5}( [a-z]{1,5})?", fullmatch=True), min_size=1, unique=True),
        min_size=1,
    )
)
def test_a_written_codebook_reads_back(codebook):
    Path("book.csv").write_bytes(codebook_csv(codebook))
    assert read_codebook(Source("book.csv")) == codebook


@given(
    st.lists(
        st.text(st.characters(exclude_categories=["Cs", "Cc"], include_characters='\n",;\t')), min_size=1, max_size=6
    ),
    st.sampled_from(",;\t"),
)
def test_any_text_survives_csv(texts, separator):
    rows = [[str(number), text.lstrip(" ")] for number, text in enumerate(texts)]
    assert read(write_csv([["id", "text"], *rows], delimiter=separator))[1] == [text for _, text in rows]


def test_none_without_brackets_is_no_label_unless_it_is_a_topic(caplog):
    file = write_csv([["text", "labels"], ["a", "None"], ["b", "price"]])
    assert read(file)[2] == {0: set(), 1: {"price"}} and "read as (none)" in caplog.text
    assert read_documents(Source(file), ["none", "price"]).labels.names == ("none", "price")


def test_topics_under_an_unknown_header_are_pointed_out(caplog):
    assert read(write_csv([["text", "Coded as", "Town"], ["a", "Ads; price", "Ulm"], ["b", "", "Bonn"]]))[2] == {}
    assert "'Coded as' holds labels" in caplog.text and "Town" not in caplog.text


@pytest.mark.parametrize("saved", ["mac_roman", "utf-8", "utf-16"])
def test_the_named_encoding_reaches_a_codebook_that_is_not_unicode(saved):
    write_csv([["text"], ["café"]], "documents.csv", "mac_roman")
    write_csv([["topic", "words"], ["drink", "café"]], "book.csv", saved)
    assert check_seeds("documents.csv", "book.csv", encoding="mac_roman").seeds.documents.tolist() == [1]


@pytest.mark.parametrize("typed", ["cafe\u0301", "ｃａｆé", "Café."])
def test_a_label_matches_however_it_was_typed(typed):
    assert read_documents(Source(write_csv([["text", "labels"], ["a", typed]])), ["café"]).labels.names == ("café",)
