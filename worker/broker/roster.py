"""Which workers are alive, how many slots they have and what they can do."""

import msgspec
from msgspec import Struct

from munseo.tasks.ingest.recipe import Abilities
from munseo.worker.broker.connection import Broker

_WORKERS = "munseo:workers"
_LAST_ABILITIES = "munseo:abilities"
_SILENCE_SECONDS = 15


class Member(Struct, frozen=True):
    slots: int
    abilities: Abilities
    seen: int
    format_version: int = 1


class Roster:
    def __init__(self, broker: Broker) -> None:
        self._broker, self._redis = broker, broker.redis

    def sign_in(self, name: str, slots: int, abilities: Abilities) -> None:
        with self._broker.reached():
            member = Member(slots, abilities, seen=self._redis.time()[0])
            self._redis.hset(_WORKERS, name, msgspec.json.encode(member))
            self._redis.set(_LAST_ABILITIES, msgspec.json.encode(abilities))

    def sign_out(self, name: str) -> None:
        with self._broker.reached():
            self._redis.hdel(_WORKERS, name)

    def members(self) -> list[Member]:
        alive = []
        with self._broker.reached():
            now = self._redis.time()[0]
            for name, json in self._redis.hgetall(_WORKERS).items():
                member = msgspec.json.decode(json, type=Member)
                if now - member.seen <= _SILENCE_SECONDS:
                    alive.append(member)
                else:
                    self._redis.hdel(_WORKERS, name)
        return alive

    def abilities(self) -> list[Abilities]:
        """Those of the living workers, or else of the last one seen."""
        distinct = {msgspec.json.encode(member.abilities) for member in self.members()}
        with self._broker.reached():
            found = distinct or filter(None, [self._redis.get(_LAST_ABILITIES)])
        return [msgspec.json.decode(json, type=Abilities) for json in found]
