"""A model's files, on the hub or in a folder."""

import hashlib
import zipfile
from collections.abc import Iterable
from functools import cached_property
from math import prod
from pathlib import Path
from typing import Any

import huggingface_hub
import torch
from huggingface_hub.utils.tqdm import tqdm
from safetensors import safe_open
from tokenizers import Tokenizer, normalizers
from transformers import AutoConfig, AutoTokenizer

from consum_core.settings.checkpoints import PINNED_REVISIONS
from consum_services.runtime.job import current_job

_SMALL_FILES = ["*.json", "*.txt", "*.model"]
_WEIGHT_FORMATS = ["model*.safetensors", "pytorch_model*.bin"]


class Checkpoint:
    """`source` is a folder, a hub name or `name@revision`. Nothing is read until it is needed."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.is_folder = Path(source).is_dir()
        self.name, _, revision = (source, "", "") if self.is_folder else source.partition("@")
        self._revision = revision or PINNED_REVISIONS.get(self.name)
        self._unmappable: dict[Path, dict[str, torch.Tensor]] = {}

    @cached_property
    def identity(self) -> str:
        """The name and revision, for signatures. A folder's revision is a hash of its files."""
        if self.is_folder:
            folder = Path(self.source).resolve()
            patterns = [*_SMALL_FILES, *_WEIGHT_FORMATS]
            files = (file for pattern in patterns for file in sorted(folder.glob(pattern)))
            return f"{folder.name}@{hash_files(files)[:8]}"
        return f"{self.name}@{self._commit[:8]}"

    @cached_property
    def folder(self) -> Path:
        """Where the files are, after downloading any that are missing."""
        if self.is_folder:
            return Path(self.source)
        for weights in _WEIGHT_FORMATS:
            folder = huggingface_hub.snapshot_download(
                self.name,
                revision=self._commit,
                allow_patterns=[*_SMALL_FILES, weights],
                ignore_patterns="*/*",
                tqdm_class=_progress_bar(f"download {self.name}"),
            )
            if any(Path(folder).glob(weights)):
                return Path(folder)
        raise FileNotFoundError("it has no PyTorch weights")

    @cached_property
    def config(self) -> Any:
        return AutoConfig.from_pretrained(self.folder, trust_remote_code=False)

    def tokenizer(self) -> Tokenizer:
        """A new tokenizer for which text such as `</s>` or `[SEP]` is only text."""
        stock = AutoTokenizer.from_pretrained(self.folder, trust_remote_code=False)
        tokenizer: Tokenizer = stock.backend_tokenizer
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True
        # A Unigram model holds its special tokens as ordinary pieces too, and still matches them.
        spaced = [
            normalizers.Replace(token, f"{token[0]} {token[1:]}")
            for token in stock.all_special_tokens
            if token in tokenizer.encode(token, add_special_tokens=False).tokens
        ]
        if spaced:
            tokenizer.normalizer = normalizers.Sequence(
                [*filter(None, [tokenizer.normalizer]), *spaced]
            )
        return tokenizer

    @cached_property
    def weight_count(self) -> int:
        """From the files' headers."""
        count = 0
        for file in set(self._tensor_files.values()):
            if file.suffix == ".bin":
                # Tied weights are listed under each of their names.
                count += sum(
                    {t.data_ptr(): t.numel() for t in self._pickled(file).values()}.values()
                )
            else:
                tensors = safe_open(file, "pt")
                count += sum(prod(tensors.get_slice(n).get_shape()) for n in tensors.offset_keys())
        return count

    @property
    def tensor_names(self) -> list[str]:
        return list(self._tensor_files)

    def has_tensor(self, name: str) -> bool:
        return name in self._tensor_files

    def tensor(self, name: str) -> torch.Tensor:
        """Mapped from its file: it costs only the pages that are read, and only while it lives."""
        file = self._tensor_files[name]
        if file.suffix == ".bin":
            return self._pickled(file)[name]
        with safe_open(file, "pt") as tensors:
            tensor: torch.Tensor = tensors.get_tensor(name)
            return tensor

    @cached_property
    def _tensor_files(self) -> dict[str, Path]:
        safe, pickled = (sorted(self.folder.glob(pattern)) for pattern in _WEIGHT_FORMATS)
        if safe:
            return {name: file for file in safe for name in safe_open(file, "pt").offset_keys()}
        return {name: file for file in pickled for name in self._pickled(file)}

    def _pickled(self, file: Path) -> dict[str, torch.Tensor]:
        """A file from before torch 1.6 can't be mapped, so it is read once and kept."""
        if file in self._unmappable:
            return self._unmappable[file]
        can_map = zipfile.is_zipfile(file)
        tensors: dict[str, torch.Tensor] = torch.load(file, "cpu", weights_only=True, mmap=can_map)
        return tensors if can_map else self._unmappable.setdefault(file, tensors)

    @cached_property
    def _commit(self) -> str:
        if self._revision and huggingface_hub.constants.REGEX_COMMIT_OID.fullmatch(self._revision):
            return self._revision
        config = huggingface_hub.hf_hub_download(self.name, "config.json", revision=self._revision)
        return Path(config).parent.name


def hash_files(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _progress_bar(stage: str) -> type[tqdm]:
    """A tqdm class that draws nothing, and reports downloaded bytes to the current job."""
    job = current_job()

    class JobProgress(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": True})  # type: ignore[no-untyped-call]
            self._counts_bytes = options.get("unit") == "B"

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if self._counts_bytes and self.n:
                job.report(stage, int(self.n), int(self.total or 0) or None)

    return JobProgress
