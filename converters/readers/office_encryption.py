"""Password-protected Word, Excel and PowerPoint files, binary and XML alike."""

import io
import struct

from munseo.converters.containers.compound import Compound
from munseo.converters.errors import Encrypted
from munseo.converters.source import Source

# Office encrypts with these when a file is only protected against changes, and opens it without asking.
_EXCEL_PASSWORD = "VelvetSweatshop"
_POWERPOINT_PASSWORD = "/01Hannes Ruescher/01"

_WORD_ENCRYPTED, _WORD_OBFUSCATED = 0x0100, 0x8000
_WORD_97 = 0xC1
_FILE_PASS, _END_OF_GLOBALS = 0x002F, 0x000A
_ENCRYPTED_USER_TOKEN = b"\xdf\xc4\xd1\xf3"


def decrypt(source: Source) -> bytes | None:
    """The document inside an encrypted compound file, or None when the file is not encrypted."""
    if not _is_encrypted(source.compound):
        return None

    import msoffcrypto
    from msoffcrypto.exceptions import DecryptionError, InvalidKeyError

    try:
        file = msoffcrypto.OfficeFile(io.BytesIO(source.data))
        verify = {"verify_password": True} if file.format == "ooxml" else {}
        for password in filter(None, (*source.options.passwords, _EXCEL_PASSWORD, _POWERPOINT_PASSWORD)):
            plain = io.BytesIO()
            try:
                file.load_key(password=password, **verify)
                file.decrypt(plain)
            except InvalidKeyError:
                continue
            return plain.getvalue()
    except DecryptionError as error:
        raise _unsupported(f"a scheme that is not supported ({error})") from error
    raise source.locked()


def _unsupported(scheme: str) -> Encrypted:
    return Encrypted(f"The document is encrypted with {scheme}. Open it in Office and save it without the password.")


def _is_encrypted(compound: Compound) -> bool:
    """Whether a password locks the file. Raises where no password would help."""
    if any(name.startswith(("\x09DRMContent", "\x06DataSpaces/TransformInfo/DRM")) for name in compound.names):
        raise Encrypted("The document is under Microsoft rights management (IRM). Have its owner remove the DRM.")
    if "EncryptionInfo" in compound:
        return True
    if "WordDocument" in compound:
        version, flags = struct.unpack_from("<2xH6xH", compound.read("WordDocument"))
        if flags & _WORD_ENCRYPTED and (flags & _WORD_OBFUSCATED or version < _WORD_97):
            raise _unsupported("Word 95's XOR obfuscation, which is not supported")
        return bool(flags & _WORD_ENCRYPTED)
    if "Workbook" in compound:
        return _has_file_pass(compound.read("Workbook"))
    if "Book" in compound and _has_file_pass(compound.read("Book")):
        raise _unsupported("Excel 95's XOR obfuscation, which is not supported")
    return "Current User" in compound and compound.read("Current User")[12:16] == _ENCRYPTED_USER_TOKEN


def _has_file_pass(workbook: bytes) -> bool:
    offset = 0
    while offset + 4 <= len(workbook):
        kind, size = struct.unpack_from("<HH", workbook, offset)
        if kind in (_FILE_PASS, _END_OF_GLOBALS):
            return bool(kind == _FILE_PASS)
        offset += 4 + size
    return False
