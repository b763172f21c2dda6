import numpy as np
from numpy.typing import NDArray

def find_cosines(
    kernel: str,
    matrix: NDArray[np.float32],
    query: NDArray[np.float32],
    cosines: NDArray[np.float32],
) -> None: ...
