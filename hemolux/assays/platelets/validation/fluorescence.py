"""Platelets in a fluorescence image: denoised with a learned dictionary, then thresholded."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import ndimage

Plane = NDArray[np.float32]

PATCH_PX = 10
STEP_PX = 2
ATOMS = 64
SPARSITY = 0.25
LEARNED_PATCHES = 4000
LEARNING_ROUNDS = 12
CODING_STEPS = 20
BAND_PATCHES = 1 << 16
BACKGROUND_PX = 41
# In standard deviations of the raw image's noise.
THRESHOLD = 2.0
MIN_AREA_PX = 3


def learn_dictionary(image: Plane) -> Plane:
    """Atoms × pixels, minimising ½‖Z − KD‖² + α·Σ|K| over centred patches Z of unit norm."""
    rng = np.random.default_rng(0)
    windows = sliding_window_view(image, (PATCH_PX, PATCH_PX))
    rows, columns = (rng.integers(side, size=20 * LEARNED_PATCHES) for side in windows.shape[:2])
    patches, _, norms = _normalised(windows[rows, columns])
    # Platelets fill few patches, so the most contrasted ones get half of the say.
    half = LEARNED_PATCHES // 2
    patches = np.concatenate([patches[np.argsort(-norms[:, 0])[:half]], patches[:half]])
    atoms = patches[rng.choice(len(patches), ATOMS, replace=False)]
    for _ in range(LEARNING_ROUNDS):
        codes = _codes(patches, atoms)
        uses, targets = codes.T @ codes, codes.T @ patches
        for index in np.flatnonzero(uses.diagonal() > 1e-9):
            atom = atoms[index] + (targets[index] - uses[index] @ atoms) / uses[index, index]
            atoms[index] = atom / max(np.linalg.norm(atom), 1)
    return atoms


def denoise(image: Plane, atoms: Plane) -> Plane:
    """Each patch gets its norm and mean back, and overlapping ones are averaged."""
    padded = np.pad(image, PATCH_PX, mode="reflect")
    windows = sliding_window_view(padded, (PATCH_PX, PATCH_PX))[::STEP_PX, ::STEP_PX]
    total = np.zeros_like(padded)
    band = max(BAND_PATCHES // windows.shape[1], 1)
    for first in range(0, len(windows), band):
        part = windows[first : first + band]
        patches, means, norms = _normalised(part)
        restored = (_codes(patches, atoms) @ atoms * norms + means).reshape(part.shape)
        for down, right in np.ndindex(PATCH_PX, PATCH_PX):
            target = total[first * STEP_PX + down :: STEP_PX, right::STEP_PX]
            target[: part.shape[0], : part.shape[1]] += restored[..., down, right]
    return total[PATCH_PX:-PATCH_PX, PATCH_PX:-PATCH_PX] / (PATCH_PX / STEP_PX) ** 2


def find_spots(image: Plane, atoms: Plane) -> NDArray[np.complex128]:
    noise = np.median(np.abs(np.diff(image[::4]))) / (0.6745 * np.sqrt(2))
    clean = denoise(image, atoms)
    clean -= ndimage.uniform_filter(clean, BACKGROUND_PX)
    # A noise-free image still has faint tails around each spot.
    numbers, count = ndimage.label(clean > max(THRESHOLD * noise, 0.05 * clean.max()))
    large = np.flatnonzero(np.bincount(numbers.ravel(), minlength=count + 1)[1:] >= MIN_AREA_PX) + 1
    centres = np.reshape(ndimage.center_of_mass(clean, numbers, large), (-1, 2))
    return (centres + 0.5) @ np.array([1j, 1])


def _normalised(windows: Plane) -> tuple[Plane, Plane, Plane]:
    patches = windows.reshape(-1, PATCH_PX**2)
    means = patches.mean(axis=1, keepdims=True)
    norms = np.linalg.norm(patches - means, axis=1, keepdims=True) + np.float32(1e-12)
    return (patches - means) / norms, means, norms


def _codes(patches: Plane, atoms: Plane) -> Plane:
    """The lasso by FISTA. A patch that no atom matches by `SPARSITY` has the code zero."""
    matches, gram = patches @ atoms.T, atoms @ atoms.T
    is_coded = np.abs(matches).max(axis=1) > SPARSITY
    wanted, rate = matches[is_coded], np.float32(1 / (np.linalg.norm(gram, 2) + 1e-9))
    codes = ahead = np.zeros_like(wanted)
    for step in range(CODING_STEPS):
        moved = ahead + rate * (wanted - ahead @ gram)
        shrunk = moved - moved.clip(-rate * SPARSITY, rate * SPARSITY)
        codes, ahead = shrunk, shrunk + step / (step + 3) * (shrunk - codes)
    matches[:] = 0
    matches[is_coded] = codes
    return matches
