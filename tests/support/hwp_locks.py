"""The encrypting side of Hangul's protection schemes, written the slow and literal way."""

import base64
import ctypes
import hashlib
import io
import struct
import zipfile
import zlib

from cryptography.hazmat.decrepit.ciphers.algorithms import TripleDES
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes


def deflate(data):
    return zlib.compress(data, wbits=-15)


def _padded(data, block):
    return data + bytes(-len(data) % block)


def _rotated(byte):
    bits = f"{byte:08b}"
    return int(bits[1:] + bits[0], 2)


def encrypt_des(password, plain):
    ring = [0] * 7
    for index, byte in enumerate(password.encode("utf-16-le")):
        ring[index % 7] = _rotated(ring[index % 7] ^ byte)
    bits = "".join(f"{byte:08b}" for byte in ring)
    key = bytes(int(bits[start : start + 7] + "0", 2) for start in range(0, 56, 7))
    return Cipher(TripleDES(key * 3), modes.ECB()).encryptor().update(_padded(plain, 8))


def encrypt_bitwise(password, plain):
    mixed = b"".join(
        bytes([_rotated(password[index - 1] if index else 0xEC), byte]) for index, byte in enumerate(password)
    )
    encrypt = Cipher(algorithms.AES(hashlib.sha1(mixed).digest()[:16]), modes.ECB()).encryptor().update
    register = 0
    stored = bytearray()
    for byte in plain:
        for shift in range(7, -1, -1):
            bit = (byte >> shift & 1) ^ (encrypt(register.to_bytes(16))[0] >> 7)
            register = (register << 1 | bit) % (1 << 128)
        stored.append(register & 0xFF)
    return bytes(stored)


def view_text(plain, seed):
    secret = bytes(range(256))
    state, mask = ctypes.c_uint32(seed), []
    while len(mask) < 256:
        pair = []
        for _ in range(2):
            state.value = state.value * 214013 + 2531011
            pair.append(state.value >> 16)
        mask += [pair[0] % 256] * (pair[1] % 16 + 1)
    record = struct.pack("<I", seed) + bytes(secret[index] ^ mask[index] for index in range(4, 256))
    cipher = Cipher(algorithms.AES(secret[4 + seed % 16 :][:16]), modes.ECB())
    return struct.pack("<I", 256 << 20 | 0x1C) + record + cipher.encryptor().update(_padded(plain, 16))


def locked_hwpx(package, password, algorithm="aes256-cbc", replaced=None):
    """`package` with its header and sections encrypted. `replaced` gives members to store as they are."""
    salt = bytes(range(16))
    key = hashlib.pbkdf2_hmac("sha1", hashlib.sha256(password.encode()).digest(), salt, 1024, 32)
    with zipfile.ZipFile(io.BytesIO(package)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    entries = ""
    for name, plain in members.items():
        if name.startswith("Contents/") and name.endswith(".xml"):
            members[name] = Cipher(algorithms.AES(key), modes.CBC(salt)).encryptor().update(_padded(deflate(plain), 16))
            checksum, encoded = (base64.b64encode(b).decode() for b in (hashlib.sha256(plain[:1024]).digest(), salt))
            entries += (
                f'<file-entry full-path="{name}"><encryption-data checksum-type="#sha256-1k" checksum="{checksum}">'
                f'<algorithm algorithm-name="#{algorithm}" initialisation-vector="{encoded}"/>'
                f'<key-derivation key-derivation-name="#pbkdf2" iteration-count="1024" salt="{encoded}"/>'
                '<start-key-generation start-key-generation-name="#sha256"/></encryption-data></file-entry>'
            )
    members["META-INF/manifest.xml"] = f"<manifest>{entries}</manifest>"
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, data in (members | (replaced or {})).items():
            archive.writestr(name, data)
    return output.getvalue()
