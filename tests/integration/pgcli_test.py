"""pgcli's completion, which reads the catalogs."""

from pathlib import Path

from pgcli.completion_refresher import CompletionRefresher  # type: ignore[import]
from pgcli.pgcompleter import PGCompleter  # type: ignore[import]
from pgcli.pgexecute import PGExecute  # type: ignore[import]
from prompt_toolkit.document import Document

from serving import ServerTest

LIBRARY = (Path(__file__).parent / "library.sql").read_text()


class PgcliTest(ServerTest):
    def test_completion(self) -> None:
        self.db.execute(LIBRARY)
        executor = PGExecute("tideline", "tideline", "", str(self.folder), 6875)
        self.addCleanup(executor.conn.close)
        completer = PGCompleter(smart_completion=True)
        for refresh in CompletionRefresher.refreshers.values():
            refresh(completer, executor)

        for typed, wanted in [("SELECT * FROM lending.", "old_loans"), ("SELECT * FROM wo", "works"),
                              ("SELECT * FROM books WHERE pri", "printed"), ("SELECT 'a'::gen", "genre"),
                              ("SELECT * FROM books JOIN ", "authors ON authors.id = books.author"),
                              ("SELECT fin", "fine(")]:
            with self.subTest(typed):
                offered = [each.text for each in completer.get_completions(Document(typed), None)]
                self.assertTrue(any(text.startswith(wanted) for text in offered), offered)
