"""Finding and following the nearest face in a camera's pictures, and reading its pose, with OpenCV."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from appliance.config import Config
from appliance.signals import face_models

_DETECTOR_SIDE, _MESH_SIDE = 128, 192
# The mesh model needs a margin round the face.
_MARGIN = 1.5
# The detector's two grids, with the boxes that it proposes in each cell.
_ANCHORS = np.array(
    [
        ((column + 0.5) / cells, (row + 0.5) / cells)
        for cells, boxes in ((16, 2), (8, 6))
        for row in range(cells)
        for column in range(cells)
        for _ in range(boxes)
    ]
)
# Points of the mesh that expressions hardly move. Right and left are the person's.
_RIGHT, _LEFT = [33, 133, 127, 234, 93, 116, 21, 54], [263, 362, 356, 454, 323, 345, 251, 284]
_BROW, _LIP = [10, 151, 109, 338, 67, 297], [2, 164, 98, 327, 205, 425]
_EYE_CORNERS, _CHEEKS = (33, 263), (234, 454)
# A webcam's focal length, as a share of its picture's longer side. It only scales the distance.
_FOCAL_LENGTH = 0.7


def prepare(config: Config) -> None:
    """Download the face models and see that they load, so that no meeting waits for them."""
    FaceTracker(config)


@dataclass(frozen=True)
class _Square:
    """A part of a picture, turned by `angle` radians."""

    centre: np.ndarray
    side: float
    angle: float = 0.0

    def to_picture(self, pixels: int) -> np.ndarray:
        """The affine map from a cut-out with that many pixels a side."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        linear = np.array([[cos, -sin], [sin, cos]]) * self.side / pixels
        return np.column_stack([linear, self.centre - linear @ [pixels / 2, pixels / 2]])

    def cut(self, picture: np.ndarray, pixels: int) -> np.ndarray:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(picture, self.to_picture(pixels), (pixels, pixels), flags=flags)


class FaceTracker:
    """Pictures are upright RGB arrays. It locates a face; it never identifies one."""

    def __init__(self, config: Config) -> None:
        folder = face_models.fetch(config.inference.model_folder)
        self._detector = cv2.dnn.readNetFromTFLite(str(folder / face_models.DETECTOR))
        self._mesh = cv2.dnn.readNetFromTFLite(str(folder / face_models.MESH))
        self._square: _Square | None = None

    def find(self, picture: np.ndarray) -> np.ndarray | None:
        """The pose of the largest face, which is followed from then on."""
        followed = self._square
        for square in self._detect(picture):
            if followed and square.side < 1.25 * followed.side:
                break
            self._square = square
            self.follow(picture)  # This centres the square for a second, closer look.
            if (pose := self.follow(picture)) is not None:
                return pose
        self._square = followed
        return self.follow(picture)

    def follow(self, picture: np.ndarray) -> np.ndarray | None:
        """The pose of the face that the last picture showed, if it is still near that place."""
        square, self._square = self._square, None
        if square is None:
            return None
        presence, points = _run(self._mesh, square.cut(picture, _MESH_SIDE) / np.float32(255))
        if presence.item() < 0:
            return None
        points, mapping = points.reshape(-1, 3).astype(float), square.to_picture(_MESH_SIDE)
        flat = points[:, :2] @ mapping[:, :2].T + mapping[:, 2]
        low, high = flat.min(axis=0), flat.max(axis=0)
        self._square = _face_square((low + high) / 2, (high - low).max(), flat[list(_EYE_CORNERS)])
        return _pose(np.column_stack([flat, points[:, 2] * square.side / _MESH_SIDE]), picture.shape)

    def forget(self) -> None:
        self._square = None

    def _detect(self, picture: np.ndarray) -> Iterator[_Square]:
        """The largest first. The detector misses small faces, so it is shown ever smaller tiles."""
        height, width = picture.shape[:2]
        for side in dict.fromkeys([max(height, width), min(height, width), min(height, width) * 0.6]):
            scale = _DETECTOR_SIDE / side
            small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            faces = []
            for centre in np.array([(x, y) for x in _tiles(width, side) for y in _tiles(height, side)]):
                tile = _Square(centre * scale, _DETECTOR_SIDE).cut(small, _DETECTOR_SIDE)
                scores, boxes = _run(self._detector, tile / np.float32(127.5) - 1)
                for index in np.flatnonzero(scores > 0):
                    box = boxes.reshape(-1, 8, 2)[index] / scale  # Centre, size, the eyes, and other points.
                    origin = centre + (_ANCHORS[index] - 0.5) * side
                    faces.append(_face_square(origin + box[0], box[1].max(), box[2:4]))
            yield from sorted(faces, key=lambda face: -face.side)[:3]


def _tiles(length: int, side: float) -> np.ndarray:
    """The centres of tiles that cover a length and overlap by a third."""
    if side >= length:
        return np.array([length / 2])
    return np.linspace(side / 2, length - side / 2, math.ceil((length - side) / (side * 2 / 3)) + 1)


def _run(network: cv2.dnn.Net, picture: np.ndarray) -> list[np.ndarray]:
    """Both networks give logits and then, in a larger array, coordinates."""
    network.setInput(cv2.dnn.blobFromImage(picture))
    return sorted(map(np.ravel, network.forward(network.getUnconnectedOutLayersNames())), key=len)


def _face_square(centre: np.ndarray, size: float, eyes: np.ndarray) -> _Square:
    across = eyes[1] - eyes[0]
    return _Square(centre, _MARGIN * size, math.atan2(across[1], across[0]))


def _pose(points: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A row of `head_pose` from the mesh, whose axes point right, down and away from the camera."""
    left = (points[_LEFT] - points[_RIGHT]).sum(axis=0)
    left /= np.linalg.norm(left)
    ahead = np.cross(points[_LIP].mean(axis=0) - points[_BROW].mean(axis=0), left)
    ahead /= np.linalg.norm(ahead)
    down = np.cross(left, ahead)
    angles = [math.asin(-ahead[1]), math.atan2(ahead[0], -ahead[2]), math.atan2(left[1], down[1])]
    x, y, _ = points[_LEFT + _RIGHT].mean(axis=0)
    position = np.array([x - shape[1] / 2, shape[0] / 2 - y, _FOCAL_LENGTH * max(shape[:2])])
    width = np.linalg.norm(points[_CHEEKS[1]] - points[_CHEEKS[0]])
    return np.concatenate([position / width, np.degrees(angles)])
