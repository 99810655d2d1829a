"""Makes the word vectors that the semantic search ships. Usage: python benchmarks/word_vectors.py OUT.npz FOLDER...

The words are the model's own, and those that are common in the code under the folders, which also tells how rare
each is. The shipped table took Python 3.11's library folder and tests/node/node_modules. This script needs
onnxruntime, tokenizers<0.23 and huggingface_hub; the product does not.
"""

import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from cadre.base.text.terms import terms

MODEL = "Xenova/all-MiniLM-L6-v2"
SUFFIXES = {".py", ".js", ".ts", ".h", ".go", ".rs", ".java", ".md", ".rst"}
WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Za-z][a-z]+")
COMMON = 8
"""In how many files a word must stand to count as a word of code."""
DIMENSIONS = 128
BATCH = 256


def files_by_word(folders: list[str]) -> Counter[str]:
    files: Counter[str] = Counter()
    for folder in folders:
        for path in Path(folder).rglob("*"):
            if path.suffix in SUFFIXES and path.is_file() and path.stat().st_size < 200_000:
                files.update({word.lower() for word in WORD.findall(path.read_text(errors="ignore"))})
    return files


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def embed(files: Counter[str]) -> dict[str, np.ndarray]:
    """Each word goes through the model by itself."""
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
    words = {word for word in tokenizer.get_vocab() if re.fullmatch("[a-z]{2,}", word)}
    words |= {word for word, number in files.items() if number >= COMMON and len(word) <= 20}
    by_length = defaultdict(list)
    for word in sorted(words):
        by_length[len(tokenizer.encode(word).ids)].append(word)
    vectors = {}
    for alike in by_length.values():
        for start in range(0, len(alike), BATCH):
            batch = alike[start : start + BATCH]
            ids = np.array([tokenizer.encode(word).ids for word in batch])
            inputs = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
            }
            vectors.update(zip(batch, unit(model.run(None, inputs)[0].mean(axis=1)), strict=True))
    return vectors


def save(out: str, vectors: dict[str, np.ndarray], files: Counter[str]) -> None:
    """One vector for each stem, on the axes along which the words of code differ most."""
    forms = defaultdict(list)
    for word in sorted(vectors):
        forms[terms(word)[0]].append(word)
    means = [sum((files[word] + 1) ** 0.5 * vectors[word] for word in words) for words in forms.values()]
    stems = unit(np.array(means))
    holders = np.array([sum(files[word] for word in words) for words in forms.values()])
    common = stems[holders >= COMMON]
    variances, axes = np.linalg.eigh(np.cov(common.T))
    # Half-way whitening keeps a few strong axes from making all words look alike.
    reduced = unit((stems - common.mean(axis=0)) @ axes[:, -DIMENSIONS:] / variances[-DIMENSIONS:] ** 0.25)
    np.savez_compressed(
        out,
        terms=np.frombuffer(" ".join(forms).encode(), np.uint8),
        vectors=np.round(reduced * 50).astype(np.int8),
        rarity=(np.log(12_000 / (holders + 60)).clip(0.3) / 5).astype(np.float16),
    )


if __name__ == "__main__":
    if len(sys.argv) < 3:
        raise SystemExit(__doc__)
    counted = files_by_word(sys.argv[2:])
    save(sys.argv[1], embed(counted), counted)
