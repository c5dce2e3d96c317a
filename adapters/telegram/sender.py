"""Posts to a Telegram chat or topic."""

from telegram.constants import ParseMode
from telegram.error import BadRequest, ChatMigrated, Forbidden, InvalidToken, RetryAfter, TelegramError

from adapters.charts import Chart
from adapters.drawing import draw_chart
from adapters.posts import ChatMovedError, DeliveryError, Destination, Post, TryLaterError
from adapters.telegram.client import WRONG_TOKEN, make_bot, wait_s
from adapters.telegram.markup import NO_PREVIEW, as_html

GENERAL_TOPIC = 1  # links show this number, but the API refuses it


class TelegramSender:
    def __init__(self, token: str, api_url: str) -> None:
        self._bot = make_bot(token, api_url)

    async def send(self, destination: Destination, post: Post) -> None:
        chat = destination.chat
        topic = None if destination.topic == GENERAL_TOPIC else destination.topic
        try:
            if isinstance(post, Chart):
                png = await draw_chart(post)
                await self._bot.send_photo(chat, png, message_thread_id=topic, disable_notification=True)
            else:
                await self._bot.send_message(
                    chat,
                    as_html(post),
                    ParseMode.HTML,
                    message_thread_id=topic,
                    link_preview_options=NO_PREVIEW,
                )
        except ChatMigrated as error:
            raise ChatMovedError(str(error.new_chat_id)) from None
        except RetryAfter as error:
            raise TryLaterError("Telegram asked for a pause.", wait_s(error)) from None
        except InvalidToken:
            raise DeliveryError(WRONG_TOKEN) from None
        except (BadRequest, Forbidden) as error:
            raise DeliveryError(
                f"Telegram refused it ({error.message}): check the id, and that the bot is in the chat."
            ) from None
        except TelegramError:
            raise TryLaterError("Can't reach Telegram.") from None

    async def close(self) -> None:
        await self._bot.request.shutdown()
