"""XAML: which attributes name code, and what a binding starts from."""

from pathlib import Path

import pytest

from tests.extractor.support import uses_of

CODE = """namespace App;
public class Item { public int Size { get; } }
public partial class View { Item Item; Item[] All; object Any; void Save() {} }"""
ROOT = """<Page x:Class="App.View" xmlns:x="http://schemas.microsoft.com/winfx/2006/xaml"
xmlns:a="clr-namespace:App;assembly=App">"""


def uses(repo: Path, markup: str, member: str) -> list[str]:
    files = {"V.cs": CODE, "V.xaml": f"{ROOT}\n{markup}</Page>"}
    return uses_of(repo, files, f"V.cs:{member}")


@pytest.mark.parametrize(
    "markup",
    [
        '<a:Item Size="1" />',
        "<a:Item><a:Item.Size>1</a:Item.Size></a:Item>",
        '<B a:Item.Size="1" />',
        '<B xmlns:b="using:App" b:Item.Size="1" />',
        '<B C="{x:Bind Item.Size, Mode=OneWay}" />',
        '<B C="{x:Bind Path=All[0].Size}" />',
        "<B C=\"{x:Bind F('a,b', Item.Size)}\" />",
        '<B C="{x:Bind ((a:Item)Any).Size}" />',
        '<B C="{Binding D, ConverterParameter={x:Static a:Item.Size}}" />',
        '<B x:DataType="a:Item"><C D="{Binding Size}" /></B>',
        '<DataTemplate x:DataType="a:Item"><C D="{x:Bind Size}" /></DataTemplate>',
        '<DataTemplate DataType="{x:Type a:Item}"><C D="{Binding Size}" /></DataTemplate>',
        '<ControlTemplate TargetType="a:Item"><C D="{TemplateBinding Size}" /></ControlTemplate>',
        '<B C="{Binding Size, ElementName=later}" /><a:Item x:Name="later" />',
    ],
)
def test_a_member_is_found_through_a_stated_type(tmp_path: Path, markup: str) -> None:
    assert uses(tmp_path, markup, "Item.Size") == ["V.xaml:3 value_use"]


@pytest.mark.parametrize(
    "markup",
    [
        '<Item Size="1" />',
        '<!-- <a:Item Size="1" /> -->',
        '<B C="{Binding Size}" />',
        '<B C="{}{x:Bind Item.Size}" />',
        '<B xmlns:b="using:App" /><b:Item Size="1" />',
        '<B x:DataType="a:Item"><C D="{Binding Size, Source={StaticResource S}}" /></B>',
        '<B x:DataType="a:Item"><C DataContext="{Binding E}" D="{Binding Size}" /></B>',
        '<B x:DataType="a:Item"><DataTemplate><C D="{Binding Size}" /></DataTemplate></B>',
    ],
)
def test_a_name_alone_links_nothing(tmp_path: Path, markup: str) -> None:
    assert uses(tmp_path, markup, "Item.Size") == []


def test_only_an_event_names_a_handler(tmp_path: Path) -> None:
    markup = '<B Content="Save" />\n<B Click="Save" />\n<B IsEnabledChanged="Save" />'
    assert uses(tmp_path, markup, "View.Save") == ["V.xaml:4 value_use", "V.xaml:5 value_use"]
