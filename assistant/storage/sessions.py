"""SQLModel sessions inside the transactions of a `sqlite3` connection."""

import sqlite3

from sqlalchemy import StaticPool
from sqlmodel import Session, create_engine


class SessionFactory:
    """Creates sessions on `connection`, whose `autocommit` attribute must be True.

    That disables the driver's `commit` and `rollback`, so a session cannot end the transaction.
    """

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._engine = create_engine(
            "sqlite://",
            creator=lambda: connection,
            poolclass=StaticPool,
            hide_parameters=True,  # keeps event titles out of exceptions and logs
        )

    def create_session(self) -> Session:
        return Session(self._engine)
