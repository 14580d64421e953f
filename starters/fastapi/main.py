"""A small API. Its interactive documentation is at /docs."""

from fastapi import FastAPI
from pydantic import BaseModel

app = FastAPI()


class Greeting(BaseModel):
    message: str


@app.get("/")
def greet() -> Greeting:
    return Greeting(message="Hello from FastAPI")
