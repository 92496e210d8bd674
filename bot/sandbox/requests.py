"""Request models for the sandbox's HTTP API. Their field names are the JSON keys."""

from typing import Annotated, Literal

from pydantic import Base64Bytes, BaseModel, Field, TypeAdapter

from bot.sandbox.errors import InvalidRequestError

MAX_UPLOAD_MIB = 10
YEAR_SECONDS = 366 * 24 * 3600


class UploadedFile(BaseModel):
    name: str = Field(min_length=1)
    data: Base64Bytes

    def as_file(self) -> tuple[str, bytes]:
        # SimCord does not enforce a size limit.
        if len(self.data) > MAX_UPLOAD_MIB * 2**20:
            raise InvalidRequestError(
                f"{self.name} is over Discord's limit of {MAX_UPLOAD_MIB} MiB."
            )
        return self.name, self.data


class PollRequest(BaseModel):
    seat: str
    thread: int | None = None
    # By channel id: the revision that the page already has for this seat.
    known: dict[int, int] = {}


class ChannelRequest(BaseModel):
    seat: str
    place: int


class AutocompleteRequest(ChannelRequest):
    name: str
    option: str
    typed: str
    options: dict[str, str] = {}


class SendMessageAction(ChannelRequest):
    kind: Literal["say"]
    text: str


class CommandAction(ChannelRequest):
    kind: Literal["command"]
    name: str
    options: dict[str, str] = {}
    files: dict[str, UploadedFile] = {}


class ClickAction(ChannelRequest):
    kind: Literal["click"]
    message: int
    custom_id: str


class SelectAction(ChannelRequest):
    kind: Literal["select"]
    message: int
    custom_id: str
    values: list[str]
    of_users: bool = False


class SubmitModalAction(ChannelRequest):
    kind: Literal["submit"]
    modal: int
    values: dict[str, str | bool | list[str]] = {}
    users: dict[str, list[str]] = {}
    files: dict[str, list[UploadedFile]] = {}


class DismissAction(ChannelRequest):
    kind: Literal["dismiss"]
    message: int


class SkipTimeAction(BaseModel):
    kind: Literal["skip"]
    seconds: int = Field(gt=0, le=YEAR_SECONDS)


class SetDmsAction(BaseModel):
    kind: Literal["dms"]
    seat: str
    closed: bool


InteractionAction = CommandAction | ClickAction | SelectAction | SubmitModalAction
Action = InteractionAction | SendMessageAction | DismissAction | SkipTimeAction | SetDmsAction
ACTION_ADAPTER: TypeAdapter[Action] = TypeAdapter(Annotated[Action, Field(discriminator="kind")])
