"""SQLAlchemy's reflection and ORM, Alembic's migrations, and pandas, each compared with PostgreSQL or with itself."""

import datetime
import decimal
import enum
import warnings
from pathlib import Path
from typing import Any

import pandas  # type: ignore[import]
import sqlalchemy as sa  # type: ignore[import]
from alembic.autogenerate.api import compare_metadata
from alembic.migration import MigrationContext
from alembic.operations import Operations
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import orm
from sqlalchemy.dialects import postgresql  # type: ignore[import]

from upstream import Sql, UpstreamTest

LIBRARY = (Path(__file__).parent / "library.sql").read_text()
Base: Any = orm.declarative_base()


class Size(enum.Enum):
    small = 1
    large = 2


class Shelf(Base):  # type: ignore[misc]
    __tablename__ = "shelves"
    id = sa.Column(sa.Integer, primary_key=True)
    label = sa.Column(sa.String(20), unique=True, nullable=False, comment="As printed")
    boxes = orm.relationship("Box", cascade="all, delete-orphan", order_by="Box.id", passive_deletes=True)


class Box(Base):  # type: ignore[misc]
    __tablename__ = "boxes"
    id = sa.Column(sa.BigInteger, sa.Sequence("box_numbers", start=50), primary_key=True)
    shelf = sa.Column(sa.ForeignKey("shelves.id", ondelete="CASCADE"), index=True)
    size = sa.Column(sa.Enum(Size))
    weight = sa.Column(sa.Numeric(6, 2), server_default="1.5")
    notes = sa.Column(postgresql.JSONB)
    marks = sa.Column(postgresql.ARRAY(sa.Integer))
    packed = sa.Column(sa.DateTime(timezone=True), server_default=sa.func.now())


def reflected(engine: Any) -> dict[str, object]:
    """All but the texts of expressions, which PostgreSQL rewrites."""
    inspector = sa.inspect(engine)
    found: dict[str, object] = {"enums": inspector.get_enums()}
    for schema in "public", "lending":
        found[schema] = [sorted(names(schema)) for names in (inspector.get_view_names, inspector.get_sequence_names)]
        for table in inspector.get_table_names(schema):
            found[table] = [
                [(each["name"], repr(each["type"]), each["nullable"], each["comment"], each["default"] is None,
                  "computed" in each, each.get("identity"))
                 for each in inspector.get_columns(table, schema) if each["name"] != "shelf"],
                inspector.get_pk_constraint(table, schema), inspector.get_unique_constraints(table, schema),
                [] if table.endswith("_loans") else inspector.get_foreign_keys(table, schema),
                [(each["name"], each["column_names"], each["unique"]) for each in inspector.get_indexes(table, schema)],
                [each["name"] for each in inspector.get_check_constraints(table, schema)],
                inspector.get_table_comment(table, schema)]
    return found


class SqlAlchemyTest(UpstreamTest):
    def setUp(self) -> None:
        super().setUp()
        self.engine = self.engine_for(self.db)

    def engine_for(self, database: Sql) -> Any:
        engine = sa.create_engine("postgresql+psycopg2://", connect_args=conninfo_to_dict(database.conninfo),
                                  pool_pre_ping=True)
        self.addCleanup(engine.dispose)
        return engine

    def test_reflection_matches_postgres(self) -> None:
        self.maxDiff = None
        self.db(LIBRARY)
        self.pg(LIBRARY)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", sa.exc.SAWarning)
            self.assertEqual(reflected(self.engine), reflected(self.engine_for(self.pg)))

    def test_the_orm_from_create_all_to_drop_all(self) -> None:
        Base.metadata.create_all(self.engine)
        with orm.Session(self.engine) as session:
            session.add(Shelf(label="top", boxes=[Box(size=Size.large, notes={"a": [1]}, marks=[1, 2]), Box()]))
            session.commit()
            shelf = session.query(Shelf).options(orm.joinedload(Shelf.boxes)).one()
            self.assertEqual([(box.id, box.size, box.weight, box.notes, box.marks) for box in shelf.boxes],
                             [(50, Size.large, decimal.Decimal("1.50"), {"a": [1]}, [1, 2]),
                              (51, None, decimal.Decimal("1.50"), None, None)])
            session.add(Box(shelf=7))
            self.assertRaises(sa.exc.IntegrityError, session.commit)
            session.rollback()
            session.query(Shelf).delete()
            self.assertEqual(session.query(Box).count(), 0)
            session.commit()
        Base.metadata.drop_all(self.engine)
        self.assertEqual(self.db("SHOW OBJECTS"), [])

    def test_alembic_finds_no_difference_and_migrates(self) -> None:
        Base.metadata.create_all(self.engine)
        with self.engine.begin() as connection:
            context = MigrationContext.configure(connection, opts={"compare_type": True})
            self.assertEqual(compare_metadata(context, Base.metadata), [])
            change = Operations(context)
            change.create_table("rooms", sa.Column("id", sa.Integer, primary_key=True))
            change.add_column("shelves", sa.Column("room", sa.Integer))
            change.create_foreign_key("in_room", "shelves", "rooms", ["room"], ["id"])
            change.alter_column("shelves", "label", type_=sa.Text, nullable=True, comment="Free text")
            change.drop_index("ix_boxes_shelf", "boxes")
            found = compare_metadata(context, Base.metadata)
        differences = [each[0] if isinstance(each, list) else each for each in found]
        self.assertEqual({each[0] for each in differences},
                         {"remove_table", "remove_column", "remove_fk", "add_index", "modify_type"})

    def test_a_data_frame_makes_the_round_trip(self) -> None:
        frame = pandas.DataFrame({
            "n": [1, 2], "x": [0.5, None], "word": ["a'b", None], "flag": [True, False],
            "at": pandas.to_datetime([datetime.datetime(2024, 1, 2, 3, 4, 5), None])})
        for method in None, "multi":
            frame.to_sql("frame", self.engine, if_exists="replace", index_label="row", method=method)
            read = pandas.read_sql_table("frame", self.engine, index_col="row").sort_index().rename_axis(None)
            pandas.testing.assert_frame_equal(read, frame, check_index_type=False)
